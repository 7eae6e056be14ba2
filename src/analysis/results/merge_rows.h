/* Joins the rows of several result files with no duplicates, so that shards form one batch. */
#pragma once

#include "model/result.h"

/* Batches further apart than this are never shards of one night. */
enum { SHARD_WINDOW_SECONDS = 12 * 3600 };

typedef struct {
    Results *rows;
    bool is_target; /* these rows are in the output already, and stay as they are */
} JoinSource;

/*
 * The rows that the target lacks, oldest first, borrowed from the sources.
 * `sources` is an array of JoinSource, the target first, whose rows' times are changed. Rows are
 * told apart by the fields that `is_compared` marks. `*repeat_count` is how many batches were left
 * out as shards that had been joined before.
 */
Results *results_join(const GArray *sources, const bool is_compared[RESULT_FIELD_COUNT],
                      size_t *repeat_count);
