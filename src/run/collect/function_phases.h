/* The phases of --function, from the stacks of a run's profile. */
#pragma once

#include "run/collect/phase_tree.h"
#include "run/collect/run_data.h"

/* Fails the run for a pattern that matches no function that ran. */
void function_phases_add(PhaseTree *tree, char *const *patterns, RunData *data);
