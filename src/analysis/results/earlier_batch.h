/* Chooses among one benchmark's recent batches, by their series, setup and status. */
#pragma once

#include "analysis/results/recent_batches.h"

/* Adds the rows to compare `later` with, as batch_picker_earlier says. `later` may be NULL. */
void batch_collect_earlier(const RecentBatches *recent, const Result *later, bool is_same_history,
                           Results *rows);

/* Among the batches at the last revision, the next older one that is the latest of its series. */
const Batch *batch_find_other_series(const RecentBatches *recent);
