#include "analysis/trend/trend.h"

#include "analysis/results/limits.h"
#include "analysis/results/moved_collections.h"
#include "analysis/trend/new_changes.h"
#include "analysis/trend/point_pairs.h"
#include "analysis/trend/split_by_setup.h"
#include "base/parallel.h"
#include "base/text.h"

static void add_change(Timeline *timeline, Track *track, TrendChange change)
{
    static GMutex strings_lock;
    GatePair pair = point_pair(track, &change);
    MetricId id = metric_find(change.series->metric);
    if (!gate_is_significant(&pair, id, change.series->limit, change.before, change.after))
        return;
    change.verdict = gate_judge(&pair, id, change.series->limit, change.before, change.after);

    Result before = point_as_row(track_point(track, change.start));
    Result after = point_as_row(track_point(track, change.end));
    g_autofree char *setup = setup_changes(&before, &after);
    g_autofree char *notes = setup_notes(&before, &after);
    if (change.verdict == VERDICT_SETUP && !*setup)
        text_replace(&setup, g_strdup_printf("host %s -> %s", before.host, after.host));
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
    g_autofree SeriesPoint *points = points_of_run(track, series, run);
    SeriesView view = {points, run->len, series->limit, series->run_range};
    size_t known = 0;
    while (known < view.count &&
           batch_order_compare(track_point(track, indexes[known])->order, window.known_till) <= 0)
        known++;
    g_autoptr(GArray) changes = change_points_find(view);
    changes_mark_new(changes, view, known);
    for (size_t i = 0; i < changes->len; i++) {
        TrendChange change = g_array_index(changes, TrendChange, i);
        change.series = series;
        change.start = indexes[change.start];
        change.end = indexes[change.end];
        change.is_in_window &=
            batch_order_compare(change_end(track, &change)->order, window.since) > 0;
        add_change(timeline, track, change);
    }
}

/* Most series never move by as much as their limit. */
bool series_may_have_changes(const Series *series)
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
            series_may_have_changes(series) ? series_split_by_setup(track, series) : NULL;
        for (size_t j = 0; runs && j < runs->len; j++)
            find_in_run(search->timeline, track, series, runs->pdata[j], search->window);
    }
    track_sort_changes(track);
}

void trend_find_changes(Timeline *timeline, TrendWindow window)
{
    Search search = {timeline, window};
    parallel_for_each(timeline->tracks, find_in_track, &search);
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

static void add_note(Timeline *timeline, TrendChange *change, const char *note)
{
    g_autofree char *both = g_strconcat(change->note, *change->note ? "; " : "", note, NULL);
    change->note = g_string_chunk_insert_const(timeline->strings, both);
}

void trend_explain(const ProfileSource *profiles, const Track *track, TrendChange *change)
{
    CauseQuery query = {{first_profile(profiles, track, change), profile_at(track, change->end)},
                        change->series->metric,
                        number_difference(change->before, change->after),
                        track->phase};
    memcpy(change->profiles, query.profiles, sizeof change->profiles);
    profiles = change->verdict != VERDICT_SETUP ? profiles : NULL;
    change->causes = causes_find(profiles, query);
    change->functions = causes_find_functions(profiles, query);
    if (change->verdict != VERDICT_REGRESSION || trend_change_is_drift(change))
        return;
    GatePair pair = point_pair(track, change);
    Counts rise;
    if (moved_collections_find(profiles, query.profiles, &pair, track->phase, &rise) &&
        moved_collections_explain(&pair, &rise, metric_find(query.metric), change->series->limit,
                                  change->before, change->after))
        change->verdict = VERDICT_NOISE;
}

void trend_find_causes(Timeline *timeline, const ProfileSource *profiles, size_t most)
{
    /* In this order, the changes that need the same pair of profiles follow each other. */
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = all->len; i-- > 0 && g_hash_table_size(lines) <= most;) {
        TrackChange item = g_array_index(all, TrackChange, i);
        if (!item.change->is_in_window)
            continue;
        g_hash_table_add(wanted, (void *)item.track->benchmark);
        g_hash_table_add(lines, g_strdup_printf("%" G_GINT64_FORMAT " %s",
                                                change_end(item.track, item.change)->order.time,
                                                item.track->benchmark));
    }
    for (size_t i = 0; i < all->len; i++)
        if (g_hash_table_contains(wanted, g_array_index(all, TrackChange, i).track->benchmark))
            trend_explain(profiles, g_array_index(all, TrackChange, i).track,
                          g_array_index(all, TrackChange, i).change);
}

/* False if it is not a change that a commit can accept. */
static bool make_accept_query(TrackChange found, AcceptQuery *query)
{
    const Track *track = found.track;
    const TrendChange *change = found.change;
    *query = (AcceptQuery){
        track->benchmark,
        track->phase,
        {track_point(track, change->start)->revision, change_end(track, change)->revision},
        NULL};
    return change->verdict == VERDICT_REGRESSION && !trend_change_is_drift(change);
}

/* The newest come first, as the repository is most likely to have those. */
void trend_find_accepted(Timeline *timeline, const CommitSource *commits)
{
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    AcceptQuery query;
    for (size_t i = all->len; i-- > 0;)
        if (make_accept_query(g_array_index(all, TrackChange, i), &query))
            commits->expect(&query, commits->context);
    for (size_t i = all->len; i-- > 0;) {
        TrendChange *change = g_array_index(all, TrackChange, i).change;
        if (!make_accept_query(g_array_index(all, TrackChange, i), &query))
            continue;
        Acceptance found = commits->find_acceptance(&query, commits->context);
        if (!found.revision)
            continue;
        g_autofree char *note = acceptance_describe(found);
        change->verdict = VERDICT_ACCEPTED;
        add_note(timeline, change, note);
    }
}
