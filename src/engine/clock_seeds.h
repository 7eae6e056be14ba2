/*
 * Fixes the time and the process id in the few places where they are known to do nothing but seed a
 * hash table or, under --seed, another generator. Everywhere else they stay real.
 */
#pragma once

#include "engine/core.h"

/* To be called before the first instruction of a Go program. */
void clock_seeds_start_go(void);

void clock_seeds_after_system_call(ThreadId thread, UInt number, const UWord *arguments);

/* A hook for the function by which Go's runtime reads the processor's clock. */
void clock_seeds_read_go_ticks(GuestState *guest);

/* A hook for mkstemp and its like. */
void clock_seeds_make_temporary_name(GuestState *guest);
