#include "analysis/results/batch_picker.h"

#include "analysis/results/batch_selector.h"
#include "analysis/results/earlier_batch.h"
#include "analysis/results/retired_benchmarks.h"

struct BatchPicker {
    const char *selector;
    const Regex *filter;
    const BatchPicker *bound;
    GHashTable *by_name;
    GPtrArray *in_order; /* of RecentBatches */
    BatchSizes *sizes;
};

BatchPicker *batch_picker_new(const char *selector, const Regex *filter)
{
    BatchPicker *picker = g_new(BatchPicker, 1);
    *picker = (BatchPicker){selector,
                            filter,
                            NULL,
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            g_ptr_array_new_with_free_func(recent_batches_free),
                            batch_sizes_new()};
    return picker;
}

void batch_picker_free(BatchPicker *picker)
{
    if (!picker)
        return;
    g_hash_table_unref(picker->by_name);
    g_ptr_array_unref(picker->in_order);
    g_hash_table_unref(picker->sizes);
    g_free(picker);
}

void batch_picker_stop_at(BatchPicker *picker, const BatchPicker *other)
{
    picker->bound = other;
}

static bool is_past_bound(const BatchPicker *picker, const Result *row)
{
    const RecentBatches *other =
        picker->bound ? g_hash_table_lookup(picker->bound->by_name, row->benchmark) : NULL;
    return picker->bound &&
           (!other || batch_order_compare(batch_order_of(row), other->latest) >= 0);
}

static RecentBatches *find_benchmark(BatchPicker *picker, const char *name)
{
    RecentBatches *recent = g_hash_table_lookup(picker->by_name, name);
    if (recent)
        return recent;
    recent = recent_batches_new(regex_filter_keeps(picker->filter, name));
    g_hash_table_insert(picker->by_name, g_strdup(name), recent);
    g_ptr_array_add(picker->in_order, recent);
    return recent;
}

bool batch_picker_add(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    BatchPicker *picker = context;
    if (!batch_is_selected(row, picker->selector) || is_past_bound(picker, row))
        return true;
    RecentBatches *recent = find_benchmark(picker, row->benchmark);
    if (!recent->is_wanted)
        return true;
    recent_batches_add(recent, row);
    batch_sizes_count(picker->sizes, row);
    return true;
}

Results *batch_picker_latest(const BatchPicker *picker)
{
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < picker->in_order->len; i++)
        g_ptr_array_extend_and_steal(rows, recent_batches_latest(picker->in_order->pdata[i]));
    return rows;
}

bool batch_picker_next_series(BatchPicker *picker)
{
    bool has_any = false;
    for (size_t i = 0; i < picker->in_order->len; i++) {
        RecentBatches *recent = picker->in_order->pdata[i];
        const Batch *batch = recent->is_wanted ? batch_find_other_series(recent) : NULL;
        recent->is_wanted = batch != NULL;
        recent->latest = batch ? batch->order : NO_BATCH;
        has_any |= batch != NULL;
    }
    return has_any;
}

Results *batch_picker_earlier(const BatchPicker *picker, const Results *later, bool is_same_history)
{
    g_autoptr(GHashTable) later_rows = g_hash_table_new(NULL, NULL);
    /* Backwards, so that a benchmark's first row is kept, which is that of the whole run. */
    for (size_t i = later->len; i-- > 0;)
        g_hash_table_insert(
            later_rows,
            g_hash_table_lookup(picker->by_name, ((const Result *)later->pdata[i])->benchmark),
            later->pdata[i]);
    Results *rows = g_ptr_array_new();
    for (size_t i = 0; i < picker->in_order->len; i++) {
        const RecentBatches *recent = picker->in_order->pdata[i];
        batch_collect_earlier(recent, g_hash_table_lookup(later_rows, recent), is_same_history,
                              rows);
    }
    return rows;
}

Results *batch_picker_drop_retired(BatchPicker *picker)
{
    return retired_benchmarks_drop(picker->in_order, picker->sizes);
}

void batches_drop_shared(Results *new, const Results *old)
{
    g_autoptr(GHashTable) times = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < old->len; i++)
        g_hash_table_insert(times, (void *)((Result *)old->pdata[i])->benchmark,
                            &((Result *)old->pdata[i])->time_utc);
    size_t kept = 0;
    for (size_t i = 0; i < new->len; i++) {
        const Result *row = new->pdata[i];
        const int64_t *time = g_hash_table_lookup(times, row->benchmark);
        if (!time || *time != row->time_utc)
            new->pdata[kept++] = new->pdata[i];
    }
    g_ptr_array_set_size(new, (int)kept);
}
