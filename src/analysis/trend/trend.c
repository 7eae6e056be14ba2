#include "analysis/trend/trend.h"

#include "analysis/results/setup_diff.h"
#include "analysis/trend/new_changes.h"
#include "analysis/trend/split_by_setup.h"

static Result point_as_row(const BatchPoint *point)
{
    Result row = *point->setup;
    row.output_hash = point->output_hash;
    return row;
}

static bool has_same_code(const BatchPoint *before, const BatchPoint *after)
{
    return before->revision == after->revision && *after->revision &&
           !g_str_has_suffix(after->revision, "-dirty");
}

static SeriesPoint *list_points(const Track *track, const Series *series, const size_t *indexes,
                                size_t count)
{
    SeriesPoint *points = g_new(SeriesPoint, count);
    for (size_t i = 0; i < count; i++) {
        const BatchPoint *batch = track_point(track, indexes[i]);
        const BatchPoint *last = i > 0 ? track_point(track, indexes[i - 1]) : batch;
        points[i] = (SeriesPoint){series_value(series, indexes[i]),
                                  point_has_new_setup(last, batch), has_same_code(last, batch)};
    }
    return points;
}

static void add_change(Timeline *timeline, Track *track, TrendChange change)
{
    Result before = point_as_row(track_point(track, change.start));
    Result after = point_as_row(track_point(track, change.end));
    g_autofree char *setup = setup_changes(&before, &after);
    g_autofree char *notes = setup_notes(&before, &after);
    change.verdict = *setup                          ? TREND_SETUP
                     : trend_change_is_rise(&change) ? TREND_REGRESSION
                                                     : TREND_HELPED;
    change.setup_changes = g_string_chunk_insert_const(timeline->strings, setup);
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
    while (known < view.count && track_point(track, indexes[known])->time <= window.known_till)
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
        if (track_point(track, change.end)->time >= window.since)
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

void trend_find_changes(Timeline *timeline, TrendWindow window)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        Track *track = timeline->tracks->pdata[i];
        for (size_t j = 0; j < track->series->len; j++) {
            const Series *series = track->series->pdata[j];
            if (!series->limit.enabled)
                continue;
            g_autoptr(GPtrArray) runs = series_split_by_setup(track, series);
            for (size_t k = 0; k < runs->len; k++)
                find_in_run(timeline, track, series, runs->pdata[k], window);
        }
        g_array_sort(track->changes, compare_changes);
    }
}

/* Only the row of the whole run names a profile. */
static const char *profile_at(const Track *track, size_t point)
{
    const BatchPoint *whole =
        track->whole ? track_find_point(track->whole, track_point(track, point)->time) : NULL;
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
            *track->phase};
        change->causes = causes_find(change->verdict == TREND_SETUP ? NULL : profiles, query);
    }
}
