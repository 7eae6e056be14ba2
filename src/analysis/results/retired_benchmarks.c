#include "analysis/results/retired_benchmarks.h"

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

/* The latest batch in which any benchmark ran that has run again since. */
static BatchOrder last_repeated_batch(const GPtrArray *benchmarks)
{
    BatchOrder last = NO_BATCH;
    for (size_t i = 0; i < benchmarks->len; i++) {
        const RecentBatches *recent = benchmarks->pdata[i];
        for (size_t j = 0; j < recent->batches->len; j++) {
            const Batch *batch = recent->batches->pdata[j];
            if (batch_is_before_latest(batch, recent) &&
                batch_order_compare(batch->order, last) > 0)
                last = batch->order;
        }
    }
    return last;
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
    BatchOrder repeated = last_repeated_batch(benchmarks);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    Results *absent = g_ptr_array_new();
    for (size_t i = 0; newest && i < benchmarks->len; i++) {
        RecentBatches *recent = benchmarks->pdata[i];
        g_autoptr(Results) latest = recent_batches_latest(recent);
        for (size_t j = 0; j < latest->len; j++) {
            const Result *row = latest->pdata[j];
            const RowCount *count = find_row_count(sizes, row->time_utc);
            bool has_failed = row->status != STATUS_OK;
            bool missed_two = batch_order_compare(batch_order_of(row), repeated) < 0;
            if (count->latest_rows == count->rows && !(has_failed && missed_two))
                continue;
            if (g_hash_table_add(listed, recent))
                g_ptr_array_add(absent, (void *)row);
            bool is_same_code = *row->revision && strcmp(row->revision, newest->revision) == 0;
            if (!is_same_code && (has_failed || missed_two))
                recent->is_wanted = false;
        }
    }
    return absent;
}
