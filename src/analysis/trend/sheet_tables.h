/* A timeline as tables for spreadsheets. */
#pragma once

#include "model/table.h"
#include "model/timeline.h"

/* A row for each benchmark: its latest batch, and its change since the one before. */
Table *sheet_summary(const Timeline *timeline);

/*
 * Batches down and benchmarks across, between the columns time_utc and revision. The table is named
 * after the metric. NULL if no benchmark has it.
 */
Table *sheet_of_metric(const Timeline *timeline, const char *metric, bool has_phases);
