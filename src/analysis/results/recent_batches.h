/* The few latest batches of one benchmark, kept from a stream of rows in any order. */
#pragma once

#include "model/rows/batch_order.h"
#include "model/rows/result.h"

typedef struct {
    BatchOrder order;
    Results *rows; /* NULL until there is such a batch */
} Batch;

typedef struct {
    GHashTable *by_setup;
    struct SetupBatches *last_used;
    GPtrArray *batches; /* of Batch, for every setup */
    BatchOrder latest;
    bool is_wanted; /* if not, it yields no rows */
} RecentBatches;

RecentBatches *recent_batches_new(bool is_wanted);
void recent_batches_free(void *data);

void recent_batches_add(RecentBatches *recent, const Result *row);

/* Adds the rows of the batches at `order` to `rows`, which borrows them. */
void recent_batches_collect(const RecentBatches *recent, BatchOrder order, bool only_good,
                            Results *rows);

/* The rows are borrowed. */
Results *recent_batches_latest(const RecentBatches *recent);

static inline const Result *batch_first_row(const Batch *batch)
{
    return batch->rows ? batch->rows->pdata[0] : NULL;
}

static inline bool batch_is_before_latest(const Batch *batch, const RecentBatches *recent)
{
    return batch_order_compare(batch->order, recent->latest) < 0;
}
