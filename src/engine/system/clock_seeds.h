/*
 * Fixes the time in the few places of libraries where it is known to do nothing but seed a hash
 * table or, under --seed, another generator. Everywhere else it stays real. Runtimes add their own.
 */
#pragma once

#include "engine/core/core.h"

void clock_seeds_init(void);

/* For an interpreter that makes a temporary file as it starts, and removes it at once. */
void clock_seeds_fix_names_at_start(void);

void clock_seeds_after_system_call(const SystemCall *call);
