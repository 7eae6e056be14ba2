/* Builds the tables of the .xlsx and .csv reports from a timeline. */
#pragma once

#include "model/rows/counters.h"
#include "model/rows/timeline.h"
#include "model/rows/trend_summary.h"
#include "model/table/sparse_table.h"

/* A row for each regression, those that stand first. */
Table *sheet_regressions(const TrendSummary *summary);

/* A row for each benchmark: its latest batch, and its changes since earlier ones. */
Table *sheet_summary(const TrendSummary *summary);

/*
 * Batches down and benchmarks across, between the columns time_utc and revision. The table is named
 * after the metric. NULL if no benchmark has it.
 */
SparseTable *sheet_of_metric(const Timeline *timeline, const char *metric, bool has_phases);

/* An array of SparseTable: such a table for each metric of the timeline. */
GPtrArray *sheets_of_metrics(const Timeline *timeline, bool has_phases);

/* The names of the benchmarks that get a chart, those that changed last first. Borrows them. */
GPtrArray *sheets_choose_charted(const Timeline *timeline);

/* An empty table for raw rows, with a column for each of `counters`. */
Table *sheet_rows_new(Counters *counters);
void sheet_rows_add(Table *table, const Result *row, Counters *counters);
