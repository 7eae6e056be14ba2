/* The parts of one benchmark, for people: its phases as a tree, and its counters. */
#pragma once

#include "model/report.h"
#include "model/result.h"

/* Each takes the benchmark's samples: the whole run's, and then its phases'. */
void breakdown_add_phases(Report *report, const GPtrArray *samples);
void breakdown_add_counters(Report *report, const GPtrArray *samples);
