/*
 * Picks the batches to compare out of a stream of rows, in memory that does not grow with the
 * history.
 */
#pragma once

#include "base/regex.h"
#include "model/rows/result.h"

typedef struct BatchPicker BatchPicker;

/* `selector` is as for batch_is_selected. `filter` may be NULL. */
BatchPicker *batch_picker_new(const char *selector, const Regex *filter);
void batch_picker_free(BatchPicker *picker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BatchPicker, batch_picker_free)

/* From now on, takes only rows older than the latest batch that `other` has of their benchmark. */
void batch_picker_stop_at(BatchPicker *picker, const BatchPicker *other);

/* A ResultSink. */
bool batch_picker_add(const Result *row, void *picker, GError **error);

/* Each benchmark's latest batch. The rows are borrowed. */
Results *batch_picker_latest(const BatchPicker *picker);

/*
 * For each benchmark, the batch to compare its rows in `later` with: the latest that has the same
 * setup, is of the same series and did not fail, where there is one. With `is_same_history`, only
 * earlier batches count.
 */
Results *batch_picker_earlier(const BatchPicker *picker, const Results *later,
                              bool is_same_history);

/*
 * From now on, a benchmark's latest batch is that of its next series at the same revision, and one
 * that has none is left out. False if no benchmark is left.
 */
bool batch_picker_next_series(BatchPicker *picker);

/*
 * Returns a row of each benchmark that its suite has since run without. From now on it leaves out
 * those whose last batch is of another revision, or is retired.
 */
Results *batch_picker_drop_retired(BatchPicker *picker);

/* Removes from `new` the batches that are also in `old`: those benchmarks have not run since. */
void batches_drop_shared(Results *new, const Results *old);
