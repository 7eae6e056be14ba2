#include "analysis/trend/trend.h"

#include "analysis/results/gate_rules.h"
#include "analysis/results/limits.h"
#include "analysis/trend/new_changes.h"
#include "analysis/trend/split_by_setup.h"
#include "base/parallel.h"
#include "base/text.h"
#include "model/rows/setup.h"

static Result point_as_row(const BatchPoint *point)
{
    Result row = *point->setup;
    row.output_hash = point->output_hash;
    row.revision = point->revision;
    return row;
}

static SeriesPoint *list_points(const Track *track, const Series *series, const size_t *indexes,
                                size_t count)
{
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

static GatePair make_pair(const Track *track, const BatchPoint *before, const BatchPoint *after)
{
    const Track *whole = track->whole != track ? track->whole : NULL;
    Result old = point_as_row(before);
    Result new = point_as_row(after);
    new.phase = track->phase;
    bool has_threads = before->has_racing_threads || after->has_racing_threads;
    GatePair pair = {counts_at(track, before->order),
                     counts_at(track, after->order),
                     counts_at(whole, before->order),
                     counts_at(whole, after->order),
                     .is_own_work = strcmp(track->phase, PHASE_OF_SCRIPT) == 0,
                     .is_interpreted = *new.runtime != '\0',
                     .noise_percent = has_threads ? LEAST_THREAD_NOISE_PERCENT : 0,
                     .has_racing_threads = has_threads,
                     .has_other_host = strcmp(old.host, new.host) != 0,
                     .setup = setup_effect(&old, &new),
                     .request_part = gate_find_request_part(&new)};
    /* Labels that take turns look like this until one of them has come back. */
    pair.setup.is_other |= revisions_are_same_code(old.revision, new.revision) && *old.label &&
                           *new.label &&strcmp(old.label, new.label) != 0;
    return pair;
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

static void add_change(Timeline *timeline, Track *track, TrendChange change)
{
    static GMutex strings_lock;
    const BatchPoint *start = track_point(track, change.start);
    const BatchPoint *end = track_point(track, change.end);
    GatePair pair = make_pair(track, start, end);
    if (pair.setup.percent_of_paths > 0 && is_checkout_cleared(track, &change))
        pair.setup.percent_of_paths = 0;
    pair.time_noise_percent = find_time_noise(track, change.series);
    MetricId id = metric_find(change.series->metric);
    if (!gate_is_significant(&pair, id, change.series->limit, change.before, change.after))
        return;
    change.verdict = gate_judge(&pair, id, change.series->limit, change.before, change.after);

    Result before = point_as_row(start);
    Result after = point_as_row(end);
    g_autofree char *setup = setup_changes(&before, &after);
    g_autofree char *notes = setup_notes(&before, &after);
    if (change.verdict == VERDICT_SETUP && !*setup) {
        bool has_other_host = strcmp(before.host, after.host) != 0;
        text_replace(&setup, has_other_host
                                 ? g_strdup_printf("host %s -> %s", before.host, after.host)
                                 : g_strdup_printf("label %s -> %s", before.label, after.label));
    }
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&strings_lock);
    change.setup_changes = g_string_chunk_insert_const(
        timeline->strings, change.verdict == VERDICT_SETUP ? setup : "");
    change.note = g_string_chunk_insert_const(timeline->strings, notes);
    g_array_append_val(track->changes, change);
}

static void find_in_run(Timeline *timeline, Track *track, const Series *series, const SetupRun *run,
                        TrendWindow window)
{
    const size_t *indexes = (const size_t *)run->data;
    g_autofree SeriesPoint *points = list_points(track, series, indexes, run->len);
    SeriesView view = {points, run->len, series->limit, series->run_range};
    size_t known = 0;
    while (known < view.count &&
           batch_order_compare(track_point(track, indexes[known])->order, window.known_till) <= 0)
        known++;
    if (known == view.count)
        return;
    g_autoptr(GArray) changes = change_points_find(view);
    changes_keep_new(changes, view, known);
    for (size_t i = 0; i < changes->len; i++) {
        TrendChange change = g_array_index(changes, TrendChange, i);
        change.series = series;
        change.start = indexes[change.start];
        change.end = indexes[change.end];
        if (batch_order_compare(change_end(track, &change)->order, window.since) > 0)
            add_change(timeline, track, change);
    }
}

static int compare_changes(const void *left, const void *right)
{
    const TrendChange *a = left;
    const TrendChange *b = right;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

static bool has_change_at(const Track *track, BatchOrder order)
{
    size_t low = 0;
    for (size_t high = track->changes->len; low < high;) {
        size_t middle = (low + high) / 2;
        if (batch_order_compare(change_end(track, track_change(track, middle))->order, order) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < track->changes->len &&
           batch_order_compare(change_end(track, track_change(track, low))->order, order) == 0;
}

/* A script's own work stays only for what its run and its phases have not already shown. */
static void trim_own_work(Track *own, const Track *script_phase)
{
    unsigned kept = 0;
    for (size_t i = 0; i < own->changes->len; i++) {
        BatchOrder order = change_end(own, track_change(own, i))->order;
        if (!has_change_at(own->whole, order) &&
            !(script_phase && has_change_at(script_phase, order)))
            g_array_index(own->changes, TrendChange, kept++) = *track_change(own, i);
    }
    g_array_set_size(own->changes, kept);
}

static void trim_all_own_work(Timeline *timeline)
{
    g_autoptr(GHashTable) script_phases = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        if (strcmp(track->phase, PHASE_OF_PHP_SCRIPT) == 0)
            g_hash_table_insert(script_phases, (void *)track->whole, track);
    }
    for (unsigned i = timeline->tracks->len; i-- > 0;) {
        Track *track = timeline->tracks->pdata[i];
        if (!track->whole || strcmp(track->phase, PHASE_OF_SCRIPT) != 0)
            continue;
        trim_own_work(track, g_hash_table_lookup(script_phases, track->whole));
        if (track->changes->len == 0)
            g_ptr_array_remove_index(timeline->tracks, i);
    }
}

/* Most series never move by as much as their limit. */
static bool may_have_changes(const Series *series)
{
    int64_t least = INT64_MAX;
    int64_t most = NO_NUMBER;
    for (size_t i = 0; i < series->values->len; i++) {
        int64_t value = series_value(series, i);
        least = value != NO_NUMBER ? MIN(least, value) : least;
        most = MAX(most, value);
    }
    return series->limit.enabled && least < most &&
           (least < 0 || limit_is_passed(series->limit, least, most));
}

typedef struct {
    Timeline *timeline;
    TrendWindow window;
} Search;

/* It writes only to its own track's changes, so several may run at once. */
static void find_in_track(void *data, void *context)
{
    Track *track = data;
    const Search *search = context;
    for (size_t i = 0; i < track->series->len; i++) {
        const Series *series = track->series->pdata[i];
        g_autoptr(GPtrArray) runs =
            may_have_changes(series) ? series_split_by_setup(track, series) : NULL;
        for (size_t j = 0; runs && j < runs->len; j++)
            find_in_run(search->timeline, track, series, runs->pdata[j], search->window);
    }
    g_array_sort(track->changes, compare_changes);
}

void trend_find_changes(Timeline *timeline, TrendWindow window)
{
    Search search = {timeline, window};
    parallel_for_each(timeline->tracks, find_in_track, &search);
    trim_all_own_work(timeline);
}

/* Only the row of the whole run names a profile. */
static const char *profile_at(const Track *track, size_t point)
{
    const BatchPoint *whole =
        track->whole ? track_find_point(track->whole, track_point(track, point)->order) : NULL;
    return whole ? whole->profile : "";
}

/* The start of a drift may have been pruned. A later profile shows the same functions growing. */
static const char *first_profile(const ProfileSource *profiles, const Track *track,
                                 const TrendChange *change)
{
    size_t point = change->start;
    for (; trend_change_is_drift(change) && point + 1 < change->end; point++) {
        const char *profile = profile_at(track, point);
        if (*profile &&
            !point_has_new_setup(track_point(track, point), track_point(track, change->end)) &&
            profiles->has_before(profile, profiles->context))
            break;
    }
    return profile_at(track, point);
}

void trend_find_causes(Timeline *timeline, const ProfileSource *profiles, size_t first)
{
    /* In this order, the changes that need the same pair of profiles follow each other. */
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    for (size_t i = first; i < all->len; i++) {
        const Track *track = g_array_index(all, TrackChange, i).track;
        TrendChange *change = g_array_index(all, TrackChange, i).change;
        CauseQuery query = {
            {first_profile(profiles, track, change), profile_at(track, change->end)},
            change->series->metric,
            number_difference(change->before, change->after),
            track->phase};
        memcpy(change->profiles, query.profiles, sizeof change->profiles);
        change->causes = causes_find(change->verdict == VERDICT_SETUP ? NULL : profiles, query);
    }
}
