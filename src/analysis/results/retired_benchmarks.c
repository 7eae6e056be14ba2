#include "analysis/results/retired_benchmarks.h"

#include "base/timestamp.h"

typedef struct {
    int64_t time;
    size_t rows;
    size_t latest_rows; /* of the benchmarks that have not run since */
} RowCount;

static RowCount *find_row_count(BatchSizes *sizes, int64_t time)
{
    RowCount *count = g_hash_table_lookup(sizes, &time);
    if (!count) {
        count = g_new(RowCount, 1);
        *count = (RowCount){time, 0, 0};
        g_hash_table_add(sizes, count);
    }
    return count;
}

BatchSizes *batch_sizes_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
}

void batch_sizes_count(BatchSizes *sizes, const Result *row)
{
    find_row_count(sizes, row->time_utc)->rows++;
}

/* Returns the newest of them, or NULL. */
static const Result *count_latest_rows(const GPtrArray *benchmarks, BatchSizes *sizes)
{
    const Result *newest = NULL;
    for (size_t i = 0; i < benchmarks->len; i++) {
        g_autoptr(Results) latest = recent_batches_latest(benchmarks->pdata[i]);
        for (size_t j = 0; j < latest->len; j++) {
            const Result *row = latest->pdata[j];
            find_row_count(sizes, row->time_utc)->latest_rows++;
            if (!newest || batch_order_compare(batch_order_of(row), batch_order_of(newest)) > 0)
                newest = row;
        }
    }
    return newest;
}

Results *retired_benchmarks_drop(const GPtrArray *benchmarks, BatchSizes *sizes)
{
    const Result *newest = count_latest_rows(benchmarks, sizes);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    Results *absent = g_ptr_array_new();
    for (size_t i = 0; newest && i < benchmarks->len; i++) {
        RecentBatches *recent = benchmarks->pdata[i];
        g_autoptr(Results) latest = recent_batches_latest(recent);
        for (size_t j = 0; j < latest->len; j++) {
            const Result *row = latest->pdata[j];
            const RowCount *count = find_row_count(sizes, row->time_utc);
            bool is_old = batch_order_date(batch_order_of(row)) <
                          batch_order_date(batch_order_of(newest)) - RETIRED_DAYS * SECONDS_PER_DAY;
            if (count->latest_rows == count->rows && !is_old)
                continue;
            if (g_hash_table_add(listed, recent))
                g_ptr_array_add(absent, (void *)row);
            if (is_old || strcmp(row->revision, newest->revision) != 0)
                recent->is_wanted = false;
        }
    }
    return absent;
}
