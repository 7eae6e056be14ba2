#include "analysis/results/recent_batches.h"

#include "analysis/results/series.h"

/* The latest, the one before it in its series, and all that may stand between those. */
enum { KEPT = LONGEST_ABSENCE + 2 };

/* One benchmark's latest batches with one tool and geometry, newest first: ok ones, and others. */
typedef struct SetupBatches {
    char *tool, *caches;
    Batch good[KEPT];
    Batch bad[KEPT];
} SetupBatches;

static void setup_batches_free(void *data)
{
    SetupBatches *kept = data;
    for (size_t i = 0; i < KEPT; i++) {
        g_clear_pointer(&kept->good[i].rows, g_ptr_array_unref);
        g_clear_pointer(&kept->bad[i].rows, g_ptr_array_unref);
    }
    g_free(kept->tool);
    g_free(kept->caches);
    g_free(kept);
}

RecentBatches *recent_batches_new(bool is_wanted)
{
    RecentBatches *recent = g_new(RecentBatches, 1);
    *recent =
        (RecentBatches){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, setup_batches_free),
                        NULL, g_ptr_array_new(), NO_BATCH, is_wanted};
    return recent;
}

void recent_batches_free(void *data)
{
    RecentBatches *recent = data;
    g_hash_table_unref(recent->by_setup);
    g_ptr_array_unref(recent->batches);
    g_free(recent);
}

static SetupBatches *find_setup(RecentBatches *recent, const Result *row)
{
    SetupBatches *kept = recent->last_used;
    if (kept && strcmp(kept->tool, row->tool) == 0 && strcmp(kept->caches, row->caches) == 0)
        return kept;
    g_autofree char *key = g_strconcat(row->tool, "\n", row->caches, NULL);
    kept = g_hash_table_lookup(recent->by_setup, key);
    if (!kept) {
        kept = g_new(SetupBatches, 1);
        kept->tool = g_strdup(row->tool);
        kept->caches = g_strdup(row->caches);
        for (size_t i = 0; i < KEPT; i++) {
            kept->good[i] = kept->bad[i] = (Batch){NO_BATCH, NULL};
            g_ptr_array_add(recent->batches, &kept->good[i]);
            g_ptr_array_add(recent->batches, &kept->bad[i]);
        }
        g_hash_table_insert(recent->by_setup, g_steal_pointer(&key), kept);
    }
    return recent->last_used = kept;
}

static void keep(Batch batches[KEPT], const Result *row, BatchOrder order)
{
    size_t place = 0;
    while (place < KEPT && batch_order_compare(order, batches[place].order) < 0)
        place++;
    if (place == KEPT)
        return;
    if (!batches[place].rows || batch_order_compare(order, batches[place].order) > 0) {
        Results *reused = batches[KEPT - 1].rows ? batches[KEPT - 1].rows : results_new();
        memmove(&batches[place + 1], &batches[place], (KEPT - 1 - place) * sizeof *batches);
        g_ptr_array_set_size(reused, 0);
        batches[place] = (Batch){order, reused};
    }
    g_ptr_array_add(batches[place].rows, result_copy(row));
}

void recent_batches_add(RecentBatches *recent, const Result *row)
{
    SetupBatches *kept = find_setup(recent, row);
    BatchOrder order = batch_order_of(row);
    keep(row->status == STATUS_OK ? kept->good : kept->bad, row, order);
    if (batch_order_compare(order, recent->latest) > 0)
        recent->latest = order;
}

void recent_batches_collect(const RecentBatches *recent, BatchOrder order, bool only_good,
                            Results *rows)
{
    for (size_t i = 0; recent->is_wanted && i < recent->batches->len; i++) {
        const Batch *batch = recent->batches->pdata[i];
        if (batch_order_compare(batch->order, order) == 0 && batch_first_row(batch) &&
            (!only_good || batch_first_row(batch)->status == STATUS_OK))
            g_ptr_array_extend(rows, batch->rows, NULL, NULL);
    }
}

Results *recent_batches_latest(const RecentBatches *recent)
{
    Results *rows = g_ptr_array_new();
    recent_batches_collect(recent, recent->latest, false, rows);
    return rows;
}
