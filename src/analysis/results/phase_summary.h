/* The phase tree and the counter table in the text view of `run`. */
#pragma once

#include "model/rows/result.h"
#include "model/table/report.h"

/* Each takes the benchmark's samples: the whole run's, and then its phases'. */
void phase_summary_add_phases(Report *report, const GPtrArray *samples);
void phase_summary_add_counters(Report *report, const GPtrArray *samples);
