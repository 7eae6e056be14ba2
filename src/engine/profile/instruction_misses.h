/* Counts the misses of each instruction of machine code in each context. */
#pragma once

#include "engine/sim/last_level.h"

void instruction_misses_init(void);

void instruction_misses_add(const Miss *misses, size_t count);

/* Sends those since the last call, except what has gone to function_tallies. */
void instruction_misses_send(void);
