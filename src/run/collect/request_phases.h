/* Makes the phases `cold` and `warm` from those of single requests. */
#pragma once

#include "run/collect/phase_tree.h"
#include "run/collect/run_data.h"

/* Fails the run if it served fewer than `count`. */
void request_phases_summarise(PhaseTree *tree, size_t count, RunData *data);
