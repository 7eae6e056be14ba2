/*
 * In a profile, translated code adds up the running tally's PackedCosts in two registers. It hands
 * them over before another tally runs, and before any function of the engine does.
 */
#pragma once

#include "engine/profile/packed_costs.h"

/* What the registers had when translated code was left, or faulted. */
extern PackedCosts held_costs_left;

/* Gives those to the running tally. */
void held_costs_settle(void);
