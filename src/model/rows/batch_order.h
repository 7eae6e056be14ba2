/*
 * The order of batches. A batch stands at the time when it was measured, unless its column
 * `position` puts it among those of older commits: "p1764903600.412" is a time, and the number of
 * commits up to that one, which orders those of one second.
 */
#pragma once

#include "model/rows/result.h"

typedef struct {
    int64_t place; /* the time at which it stands, with the number of commits in the low bits */
    int64_t time;  /* when it was measured */
} BatchOrder;

/* A benchmark whose last batch is this much older than a history's no longer runs. */
enum { RETIRED_DAYS = 7 };

/* Before all others. */
#define NO_BATCH ((BatchOrder){NO_NUMBER, NO_NUMBER})

/* That of a batch with no position. `time` may be NO_NUMBER. */
BatchOrder batch_order_at(int64_t time);

BatchOrder batch_order_of(const Result *row);

/* The time at which it stands. */
int64_t batch_order_date(BatchOrder order);

static inline int batch_order_compare(BatchOrder a, BatchOrder b)
{
    return a.place != b.place ? (a.place > b.place) - (a.place < b.place)
                              : (a.time > b.time) - (a.time < b.time);
}

/* For qsort. */
int batch_order_compare_items(const void *left, const void *right);

/* The value of `position`. `depth` is at least 1. */
char *batch_position_format(int64_t date, int64_t depth);
