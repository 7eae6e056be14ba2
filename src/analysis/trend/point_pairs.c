#include "analysis/trend/point_pairs.h"

#include "analysis/results/limits.h"
#include "analysis/trend/split_by_setup.h"
#include "model/rows/setup.h"

Result point_as_row(const BatchPoint *point)
{
    Result row = *point->setup;
    row.output_hash = point->output_hash;
    row.revision = point->revision;
    return row;
}

SeriesPoint *points_of_run(const Track *track, const Series *series, const SetupRun *run)
{
    const size_t *indexes = (const size_t *)run->data;
    size_t count = run->len;
    MetricId id = metric_find(series->metric);
    bool is_observed = id < METRIC_COUNT && !metrics[id].formula && id != METRIC_calls;
    SeriesPoint *points = g_new(SeriesPoint, count);
    for (size_t i = 0; i < count; i++) {
        const BatchPoint *batch = track_point(track, indexes[i]);
        const BatchPoint *last = i > 0 ? track_point(track, indexes[i - 1]) : batch;
        bool has_same_code = last->revision == batch->revision &&
                             revisions_are_same_code(last->revision, batch->revision);
        points[i] = (SeriesPoint){
            series_value(series, indexes[i]), point_has_new_setup(last, batch), has_same_code,
            *batch->revision && !has_same_code, is_observed ? REPEATING_NO : batch->repeating};
    }
    return points;
}

/* `track` may be NULL. */
static Counts counts_at(const Track *track, BatchOrder order)
{
    Counts counts = counts_unmeasured();
    const BatchPoint *point = track ? track_find_point(track, order) : NULL;
    for (size_t i = 0; point && i < track->series->len; i++) {
        const Series *series = track->series->pdata[i];
        MetricId id = metric_find(series->metric);
        if (id < METRIC_COUNT)
            counts.values[id] = series_value(series, (size_t)(point - track_point(track, 0)));
    }
    return counts;
}

static bool is_from_checkout(const Track *track, size_t point)
{
    return setup_has(track_point(track, point)->setup->setup, SETUP_CHECKOUT_LENGTH);
}

/* Whether the nearest point in this direction that was measured the other way has about `level`. */
static bool agrees_beyond(const Track *track, const Series *series, size_t from, int direction,
                          int64_t level)
{
    for (size_t point = from; point < track->points->len; point += (size_t)direction) {
        int64_t value = series_value(series, point);
        if (value != NO_NUMBER && is_from_checkout(track, point) != is_from_checkout(track, from))
            return !limit_is_passed(series->limit, MIN(value, level), MAX(value, level));
    }
    return false;
}

/* A checkout's path does not explain a step if it changes nothing just before or after it. */
static bool is_checkout_cleared(const Track *track, const TrendChange *change)
{
    return is_from_checkout(track, change->start) != is_from_checkout(track, change->end) &&
           !point_has_new_setup(track_point(track, change->start),
                                track_point(track, change->end)) &&
           (agrees_beyond(track, change->series, change->start, -1, change->before) ||
            agrees_beyond(track, change->series, change->end, 1, change->after));
}

/* A short history does not show its noise, so there its runs must, or else a time must double. */
static double find_time_noise(const Track *track, const Series *series)
{
    enum { FEWEST_BATCHES = 10 };
    return track->points->len >= FEWEST_BATCHES ? 0
           : series->run_range > 0              ? 100 * series->run_range
                                                : 100;
}

GatePair point_pair(const Track *track, const TrendChange *change)
{
    const Track *whole = track->whole != track ? track->whole : NULL;
    const BatchPoint *before = track_point(track, change->start);
    const BatchPoint *after = track_point(track, change->end);
    Result old = point_as_row(before);
    Result new = point_as_row(after);
    new.phase = track->phase;
    bool has_threads = before->has_racing_threads || after->has_racing_threads;
    GatePair pair = {counts_at(track, before->order),
                     counts_at(track, after->order),
                     counts_at(whole, before->order),
                     counts_at(whole, after->order),
                     .noise_percent = has_threads ? LEAST_THREAD_NOISE_PERCENT : 0,
                     .has_racing_threads = has_threads,
                     .time_noise_percent = find_time_noise(track, change->series)};
    gate_pair_describe(&pair, &old, &new);
    if (pair.setup.percent_of_paths > 0 && is_checkout_cleared(track, change))
        pair.setup.percent_of_paths = 0;
    return pair;
}
