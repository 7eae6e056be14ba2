#include "analysis/trend/summary_builder.h"

#include "analysis/trend/bisected.h"
#include "analysis/trend/gaps.h"
#include "analysis/trend/headline.h"
#include "analysis/trend/latest_level.h"
#include "analysis/trend/main_regressions.h"

static void follow_track(TrendSummary *summary, const Track *track, GArray *regressions)
{
    for (size_t i = 0; i < track->series->len; i++) {
        const Series *series = track->series->pdata[i];
        g_autoptr(GPtrArray) runs = series_split_by_setup(track, series);
        LatestLevel level = series_find_latest_level(track, series, runs);
        g_hash_table_insert(summary->latest_levels, (void *)series,
                            g_memdup2(&level, sizeof level));
        if (runs->len > 1)
            g_hash_table_insert(summary->setup_runs, (void *)series, g_ptr_array_ref(runs));
    }
    for (size_t i = 0; i < track->changes->len && !track_is_retired(summary->timeline, track);
         i++) {
        const TrendChange *change = track_change(track, i);
        Regression regression = {track, change,
                                 .has_own_series =
                                     g_hash_table_contains(summary->setup_runs, change->series)};
        if (change->fate != FATE_NONE)
            g_array_append_val(regressions, regression);
    }
}

static int compare_largest_first(const void *left, const void *right)
{
    return (regression_percent(left) < regression_percent(right)) -
           (regression_percent(left) > regression_percent(right));
}

/* Benchmarks that ran in separate batches may still have one commit. */
static char *commit_key(const TrendSummary *summary, const Regression *regression)
{
    Origin origin = trend_summary_origin(summary, regression);
    bool has_commit = *origin.first_bad && origin.first_bad != origin.last_good;
    return g_strdup_printf("%d %d %" G_GINT64_FORMAT " %s %s", regression->change->fate,
                           origin.kind == ORIGIN_DRIFT, has_commit ? 0 : origin.end->order.time,
                           origin.last_good, origin.first_bad);
}

static void group_by_commit(TrendSummary *summary, const GArray *regressions)
{
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < regressions->len; i++) {
        const Regression *regression = regression_at(regressions, i);
        g_autofree char *key = commit_key(summary, regression);
        GArray *group = g_hash_table_lookup(groups, key);
        if (!group) {
            group = g_array_new(FALSE, FALSE, sizeof(Regression));
            g_hash_table_insert(groups, g_steal_pointer(&key), group);
            g_ptr_array_add(regression_stands(regression) ? summary->unfixed : summary->fixed,
                            group);
        }
        g_array_append_vals(group, regression, 1);
    }
    for (size_t i = 0; i < summary->fixed->len; i++)
        g_array_sort(summary->fixed->pdata[i], compare_largest_first);
    for (size_t i = 0; i < summary->unfixed->len; i++)
        g_array_sort(summary->unfixed->pdata[i], compare_largest_first);
}

static bool is_new(const Regression *regression)
{
    return regression->change->end + 1 == regression->track->points->len;
}

static int compare_urgency(const void *left, const void *right)
{
    const Regression *a = regression_at(*(const GArray *const *)left, 0);
    const Regression *b = regression_at(*(const GArray *const *)right, 0);
    return is_new(a) != is_new(b) ? is_new(b) - is_new(a) : compare_largest_first(a, b);
}

TrendSummary *trend_summary_new(const Timeline *timeline, const Timeline *bisected,
                                GHashTable *commit_places, const CommitSource *commits)
{
    TrendSummary *summary = g_new(TrendSummary, 1);
    *summary =
        (TrendSummary){timeline,
                       bisected,
                       commit_places,
                       gaps_find(timeline),
                       NULL,
                       NULL,
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(GArray) regressions = g_array_new(FALSE, FALSE, sizeof(Regression));
    for (size_t i = 0; i < timeline->tracks->len; i++)
        follow_track(summary, timeline->tracks->pdata[i], regressions);
    for (size_t i = 0; bisected && i < regressions->len; i++)
        regression_find_culprit(&g_array_index(regressions, Regression, i), bisected, commits);
    regressions_find_worst(regressions, summary->worst);
    regressions_keep_main_ones(regressions, summary->worst);
    group_by_commit(summary, regressions);
    g_ptr_array_sort(summary->unfixed, compare_urgency);
    summary->warning = gaps_describe(summary->gaps);
    summary->headline = trend_summary_make_headline(summary);
    return summary;
}
