#include "model/rows/timeline.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_COUNTERS = 12 };

const char *const fate_names[FATE_COUNT] = {"", "stands", "fixed", "offset", "accepted", "unknown"};

static void series_free(void *data)
{
    Series *series = data;
    g_array_unref(series->values);
    g_free(series);
}

static void clear_change(void *change)
{
    g_clear_pointer(&((TrendChange *)change)->causes, g_array_unref);
    g_clear_pointer(&((TrendChange *)change)->functions, g_array_unref);
}

static void track_free(void *data)
{
    Track *track = data;
    g_array_unref(track->points);
    g_ptr_array_unref(track->series);
    g_array_unref(track->changes);
    g_free(track);
}

Timeline *timeline_new(void)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){
        g_ptr_array_new_with_free_func(track_free), g_array_new(FALSE, FALSE, sizeof(BatchOrder)),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), g_string_chunk_new(1 << 16),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->tracks);
    g_array_unref(timeline->batches);
    g_hash_table_unref(timeline->commits);
    g_string_chunk_free(timeline->strings);
    g_hash_table_unref(timeline->setups);
    g_free(timeline);
}

Track *timeline_add_track(Timeline *timeline, const char *benchmark, const char *phase)
{
    Track *track = g_new(Track, 1);
    *track = (Track){.benchmark = g_string_chunk_insert_const(timeline->strings, benchmark),
                     .phase = g_string_chunk_insert_const(timeline->strings, phase),
                     .points = g_array_new(FALSE, FALSE, sizeof(BatchPoint)),
                     .series = g_ptr_array_new_with_free_func(series_free),
                     .changes = g_array_new(FALSE, FALSE, sizeof(TrendChange))};
    g_array_set_clear_func(track->changes, clear_change);
    g_ptr_array_add(timeline->tracks, track);
    return track;
}

Series *track_add_series(Track *track, const char *metric, Limit limit)
{
    Series *series = g_new(Series, 1);
    *series = (Series){metric, limit, g_array_new(FALSE, FALSE, sizeof(int64_t)), 0, false};
    g_ptr_array_add(track->series, series);
    return series;
}

const Series *track_find_series(const Track *track, const char *metric)
{
    for (size_t i = 0; i < track->series->len; i++)
        if (strcmp(((const Series *)track->series->pdata[i])->metric, metric) == 0)
            return track->series->pdata[i];
    return NULL;
}

static int compare_with_point(const void *order, const void *point)
{
    return batch_order_compare(*(const BatchOrder *)order, ((const BatchPoint *)point)->order);
}

const BatchPoint *track_find_point(const Track *track, BatchOrder order)
{
    return bsearch(&order, track->points->data, track->points->len, sizeof(BatchPoint),
                   compare_with_point);
}

CommitText timeline_commit(const Timeline *timeline, const char *revision)
{
    const CommitText *text = g_hash_table_lookup(timeline->commits, revision);
    return text ? *text : (CommitText){"", ""};
}

/* Failed batches are passed over. */
static bool is_still_measured(const Timeline *timeline, const char *metric)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        const Series *series = track_find_series(track, metric);
        size_t end = series ? track->points->len : 0;
        while (end > 0 && track_point(track, end - 1)->status != STATUS_OK)
            end--;
        if (end > 0 && series_value(series, end - 1) != NO_NUMBER)
            return true;
    }
    return false;
}

GPtrArray *timeline_metrics(const Timeline *timeline)
{
    GPtrArray *names = g_ptr_array_new();
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        bool is_there = false;
        for (size_t i = 0; i < timeline->tracks->len && !is_there; i++)
            is_there = track_find_series(timeline->tracks->pdata[i], metrics[id].name) != NULL;
        bool leads = id == METRIC_predicted_cycles && is_still_measured(timeline, metrics[id].name);
        if (is_there)
            g_ptr_array_insert(names, leads ? 0 : -1, (void *)metrics[id].name);
    }
    g_autoptr(GHashTable) counters = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const GPtrArray *all = ((const Track *)timeline->tracks->pdata[i])->series;
        for (size_t j = 0; j < all->len; j++) {
            const char *name = ((const Series *)all->pdata[j])->metric;
            if (metric_find(name) == METRIC_COUNT && g_hash_table_size(counters) < MOST_COUNTERS &&
                g_hash_table_add(counters, (void *)name))
                g_ptr_array_add(names, (void *)name);
        }
    }
    return names;
}

static int compare_by_end(const void *left, const void *right)
{
    const TrackChange *a = left;
    const TrackChange *b = right;
    return batch_order_compare(change_end(a->track, a->change)->order,
                               change_end(b->track, b->change)->order);
}

GArray *timeline_list_changes(const Timeline *timeline)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(TrackChange));
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        for (size_t j = 0; j < track->changes->len; j++) {
            TrackChange item = {track, &g_array_index(track->changes, TrendChange, j)};
            g_array_append_val(all, item);
        }
    }
    g_array_sort(all, compare_by_end);
    return all;
}

const char *trend_change_kind(const TrendChange *change)
{
    return trend_change_is_drift(change) ? "drift" : "step";
}

char *trend_change_describe_cause(const TrendChange *change)
{
    GString *text = g_string_new(change->setup_changes);
    for (size_t i = 0; change->causes && i < change->causes->len; i++) {
        g_autofree char *title = cause_title(&g_array_index(change->causes, Cause, i));
        g_string_append_printf(text, "%s%s", i > 0 ? "; " : "", title);
    }
    return g_string_free(text, FALSE);
}

void track_keep_changes(Track *track,
                        bool (*keeps)(const Track *track, const TrendChange *change,
                                      const void *context),
                        const void *context)
{
    g_autofree bool *is_kept = g_new(bool, track->changes->len + 1);
    for (size_t i = 0; i < track->changes->len; i++)
        is_kept[i] = keeps(track, track_change(track, i), context);
    guint count = 0;
    for (size_t i = 0; i < track->changes->len; i++) {
        TrendChange change = *track_change(track, i);
        g_array_index(track->changes, TrendChange, i) =
            *track_change(track, is_kept[i] ? count : i);
        if (is_kept[i])
            g_array_index(track->changes, TrendChange, count++) = change;
    }
    g_array_set_size(track->changes, count);
}

static int compare_changes(const void *left, const void *right)
{
    const TrendChange *a = left;
    const TrendChange *b = right;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

void track_sort_changes(Track *track)
{
    g_array_sort(track->changes, compare_changes);
}
