/*
 * The program's random bytes: getrandom, /dev/urandom, AT_RANDOM, and the processor's instructions.
 * With a seed they all come from a stream, of which each process has its own. Otherwise they are
 * the system's, apart from the seeds of hash tables.
 */
#pragma once

#include "engine/core/core.h"

void random_init(void);

/* Tells benchcli, once, that the counts may depend on random bytes. */
void random_note_use(void);

/* From the stream, which is the same in every run. */
void random_fix(void *start, size_t size);
uint32_t random_fixed_number(void);

uint64_t random_system_number(void);

void random_note_temporary_name(void);
void random_before_exec(void);
void random_after_system_call(const SystemCall *call);
