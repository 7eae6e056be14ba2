#include "model/timeline.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_COUNTERS = 12 };

const char *const shift_verdict_names[SHIFT_VERDICT_COUNT] = {"helped", "setup", "regression"};

static void series_free(void *data)
{
    Series *series = data;
    g_array_unref(series->values);
    g_free(series);
}

static void track_free(void *data)
{
    Track *track = data;
    g_array_unref(track->nights);
    g_ptr_array_unref(track->series);
    g_array_unref(track->shifts);
    g_free(track);
}

Timeline *timeline_new(void)
{
    Timeline *timeline = g_new(Timeline, 1);
    *timeline = (Timeline){g_ptr_array_new_with_free_func(track_free),
                           g_array_new(FALSE, FALSE, sizeof(int64_t)), g_string_chunk_new(1 << 16),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return timeline;
}

void timeline_free(Timeline *timeline)
{
    if (!timeline)
        return;
    g_ptr_array_unref(timeline->tracks);
    g_array_unref(timeline->times);
    g_string_chunk_free(timeline->strings);
    g_hash_table_unref(timeline->setups);
    g_free(timeline);
}

Track *timeline_add_track(Timeline *timeline, const char *benchmark, const char *phase)
{
    Track *track = g_new(Track, 1);
    *track = (Track){.benchmark = g_string_chunk_insert_const(timeline->strings, benchmark),
                     .phase = g_string_chunk_insert_const(timeline->strings, phase),
                     .nights = g_array_new(FALSE, FALSE, sizeof(Night)),
                     .series = g_ptr_array_new_with_free_func(series_free),
                     .shifts = g_array_new(FALSE, FALSE, sizeof(Shift))};
    g_ptr_array_add(timeline->tracks, track);
    return track;
}

Series *track_add_series(Track *track, const char *metric, Limit limit)
{
    Series *series = g_new(Series, 1);
    *series = (Series){metric, limit, g_array_new(FALSE, FALSE, sizeof(int64_t)), 0};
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

static int compare_with_night(const void *time, const void *night)
{
    return number_compare(time, &((const Night *)night)->time);
}

const Night *track_find_night(const Track *track, int64_t time)
{
    return bsearch(&time, track->nights->data, track->nights->len, sizeof(Night),
                   compare_with_night);
}

double series_last_change(const Series *series)
{
    int64_t latest = series_value(series, series->values->len - 1);
    for (size_t night = series->values->len - 1; latest != NO_NUMBER && night-- > 0;)
        if (series_value(series, night) != NO_NUMBER)
            return number_percent_change(series_value(series, night), latest);
    return (double)NAN;
}

GPtrArray *timeline_metrics(const Timeline *timeline)
{
    GPtrArray *names = g_ptr_array_new();
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        bool is_there = false;
        for (size_t i = 0; i < timeline->tracks->len && !is_there; i++)
            is_there = track_find_series(timeline->tracks->pdata[i], metrics[id].name) != NULL;
        if (is_there)
            g_ptr_array_add(names, (void *)metrics[id].name);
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

const char *shift_kind(const Shift *shift)
{
    return shift->is_drift ? "drift" : "step";
}
