/* A temporary file for samples whose phase is over, so that memory does not grow with a run. */
#pragma once

#include "model/profile/cost_map.h"

#include <stdio.h>

/* Each fails if the file does. */
bool sample_spool_write(FILE *spool, const CostMap *samples);

/* Adds the samples of the whole file, each with the phase that `phases` has for its own. */
bool sample_spool_read(FILE *spool, const StringId *phases, CostMap *samples);
