/* Tells benchcli when a program starts, forks, execs, connects and ends. */
#pragma once

#include "engine/core/core.h"

void process_init(void);

/* For an interpreter whose stages are phases, before it starts. */
void process_set_first_stage(const char *stage);

/* To be called before the program's first instruction. */
void process_start(void);
void process_announce_translations(uint64_t key);

void process_before_system_call(const SystemCall *call);
void process_after_system_call(const SystemCall *call);

void process_end(void);
