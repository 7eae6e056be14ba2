/*
 * Decides which rows of some result files a history lacks, and which time each gets there.
 */
#pragma once

#include "model/rows/result.h"

typedef struct Merge Merge;

Merge *merge_new(void);
void merge_free(Merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)

/* The rows that are added from now on are those of this file. Borrows `path`. */
void merge_start_file(Merge *merge, const char *path);
void merge_add_row(Merge *merge, const Result *row);

/* Makes one batch of each set of shards or, with `is_one_batch`, of all the rows. */
void merge_join_shards(Merge *merge, bool is_one_batch);

/* A ResultSink for the rows of the history, which come last. It keeps only those that may match. */
bool merge_add_history_row(const Result *row, void *context, GError **error);

/*
 * The rows to append, oldest first, which the Merge owns. `*edited_count` is how many were left out
 * although their label, revision or extra cells differ from the history's.
 */
Results *merge_finish(Merge *merge, size_t *edited_count, GError **error);
