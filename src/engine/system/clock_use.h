/* What benchcli needs in order to suspect a program of looping until some time has passed. */
#pragma once

#include "engine/core/core.h"

/* Valgrind's number of blocks so far, which stands for the work. */
void clock_use_note_work(uint64_t blocks_done);

void clock_use_after_system_call(const SystemCall *call);

/* To be called before an exec or exit. */
void clock_use_send(void);

/* In a forked child. */
void clock_use_restart(void);
