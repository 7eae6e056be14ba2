/* Groups the batches of several result files that are shards of one run. */
#pragma once

#include "model/rows/result.h"

/* The rows of one time in one file. */
typedef struct FileBatch {
    size_t file;
    GHashTable *siblings; /* all the batches of its file, by time */
    int64_t time;
    Results *rows;
    struct FileBatch *first_shard; /* of its group; may be this one */
} FileBatch;

/*
 * Sorts an array of FileBatch by time, and sets each `first_shard`. Shards come from different
 * files, follow each other, have one label and revision, and have no benchmark in common.
 */
void shards_group(GPtrArray *batches, bool is_one_batch);
