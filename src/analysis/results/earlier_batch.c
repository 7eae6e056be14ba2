#include "analysis/results/earlier_batch.h"

#include "analysis/results/series.h"
#include "analysis/results/setup_diff.h"

static int compare_by_order(const void *left, const void *right)
{
    return batch_order_compare((*(const Batch *const *)left)->order,
                               (*(const Batch *const *)right)->order);
}

static bool is_good(const Batch *batch)
{
    return batch_first_row(batch)->status == STATUS_OK;
}

static bool can_be_compared(const Batch *batch, const Result *later)
{
    g_autofree char *conflicts =
        later ? setup_conflicts(batch_first_row(batch), later) : g_strdup("");
    return !*conflicts;
}

/* Of the batches, oldest first, and then of `later` unless it is NULL. */
static SeriesLink *link_batches(const GPtrArray *batches, const Result *later)
{
    g_autofree const Result **rows = g_new(const Result *, batches->len + 1);
    for (size_t i = 0; i < batches->len; i++)
        rows[i] = batch_first_row(batches->pdata[i]);
    rows[batches->len] = later;
    return series_link(rows, batches->len + (later != NULL));
}

static const Batch *pick_in_series(const GPtrArray *batches, const Result *later)
{
    g_autofree SeriesLink *links = link_batches(batches, later);
    return batches->pdata[links[batches->len].earlier];
}

const Batch *batch_find_other_series(const RecentBatches *recent)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new();
    for (size_t i = 0; i < recent->batches->len; i++)
        if (batch_first_row(recent->batches->pdata[i]))
            g_ptr_array_add(batches, recent->batches->pdata[i]);
    g_ptr_array_sort(batches, compare_by_order);
    g_autofree SeriesLink *links = link_batches(batches, NULL);
    g_autofree bool *is_seen = g_new0(bool, batches->len + 1);
    for (size_t i = batches->len; i-- > 0;) {
        const Batch *batch = batches->pdata[i];
        const char *revision = batch_first_row(batch)->revision;
        if (!*revision ||
            strcmp(revision, batch_first_row(batches->pdata[batches->len - 1])->revision) != 0)
            break;
        if (batch_is_before_latest(batch, recent) && i + 1 < batches->len &&
            !is_seen[links[i].series] && links[i].earlier != NO_EARLIER_BATCH &&
            links[links[i].earlier].series == links[i].series)
            return batch;
        is_seen[links[i].series] = true;
    }
    return NULL;
}

/* The higher, the better it suits a comparison with `later`, which may be NULL. */
static int rank(const Batch *batch, const Result *later)
{
    return (can_be_compared(batch, later) ? 2 : 0) + is_good(batch);
}

void batch_collect_earlier(const RecentBatches *recent, const Result *later, bool is_same_history,
                           Results *rows)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    for (size_t i = 0; i < recent->batches->len; i++) {
        Batch *batch = recent->batches->pdata[i];
        if (!batch_first_row(batch) || (is_same_history && !batch_is_before_latest(batch, recent)))
            continue;
        int order = best->len > 0 ? rank(batch, later) - rank(best->pdata[0], later) : 0;
        if (order > 0)
            g_ptr_array_set_size(best, 0);
        if (order >= 0)
            g_ptr_array_add(best, batch);
    }
    if (best->len == 0)
        return;
    g_ptr_array_sort(best, compare_by_order);
    const Batch *batch = later && later->status == STATUS_OK && is_good(best->pdata[0])
                             ? pick_in_series(best, later)
                             : best->pdata[best->len - 1];
    recent_batches_collect(recent, batch->order, is_good(batch), rows);
}
