/* Finds the benchmarks that a history's suite has gone on without. */
#pragma once

#include "analysis/results/recent_batches.h"

/* From a batch's time to its number of rows. */
typedef GHashTable BatchSizes;

BatchSizes *batch_sizes_new(void);
void batch_sizes_count(BatchSizes *sizes, const Result *row);

/* As batch_picker_drop_retired, for an array of RecentBatches. */
Results *retired_benchmarks_drop(const GPtrArray *benchmarks, BatchSizes *sizes);
