#include "analysis/trend/summary_builder.h"

#include "analysis/results/limits.h"
#include "analysis/trend/bisected.h"
#include "analysis/trend/headline.h"
#include "analysis/trend/latest_level.h"
#include "analysis/trend/main_regressions.h"

#include <math.h>
#include <stdlib.h>

/* A fall this near to the size of a rise is taken for its revert. */
#define SAME_SIZE_SHARE 0.1

/* A fall looks at only so many of the latest rises for its match. */
enum { MOST_CANDIDATES = 100 };

static int64_t size_of(const TrendChange *change)
{
    return number_difference(MIN(change->before, change->after),
                             MAX(change->before, change->after));
}

static const char *function_of(const TrendChange *change)
{
    return change->causes && change->causes->len > 0
               ? g_array_index(change->causes, Cause, 0).function
               : NULL;
}

/* Higher for a rise that this fall is more likely to undo. */
static int rate_match(const Regression *rise, const TrendChange *fall)
{
    bool has_same_cause =
        function_of(fall) && g_strcmp0(function_of(fall), function_of(rise->change)) == 0;
    return 2 * has_same_cause +
           (fabs((double)size_of(fall) / (double)rise->left - 1) <= SAME_SIZE_SHARE);
}

static Regression *open_rise(const GArray *open, GArray *regressions, size_t index)
{
    return &g_array_index(regressions, Regression, g_array_index(open, size_t, index));
}

/* `open` has the indexes of the series' unfixed regressions. Of equal matches, the latest wins. */
static void apply_fall(const Track *track, const TrendChange *fall, GArray *open,
                       GArray *regressions)
{
    for (int64_t credit = size_of(fall); credit > 0 && open->len > 0;) {
        guint best = open->len - 1;
        for (guint i = best; i-- > 0 && open->len - i <= MOST_CANDIDATES;)
            if (rate_match(open_rise(open, regressions, i), fall) >
                rate_match(open_rise(open, regressions, best), fall))
                best = i;
        Regression *rise = open_rise(open, regressions, best);
        int64_t undone = MIN(credit, rise->left);
        credit -= undone;
        rise->left -= undone;
        if (limit_is_passed(fall->series->limit, rise->change->before,
                            rise->change->before + rise->left))
            return;
        rise->fixed_at = change_end(track, fall);
        g_array_remove_index(open, best);
        /* What a revert overshoots by is no fix of another regression. */
        if (!limit_is_passed(fall->series->limit, fall->after, fall->after + credit))
            return;
    }
}

static int compare_indexes(const void *left, const void *right)
{
    return (*(const size_t *)left > *(const size_t *)right) -
           (*(const size_t *)left < *(const size_t *)right);
}

/* A fall that comes with another setup counts too, as the benchmark is then no worse than it was.
 */
static void follow_run(const Track *track, const Series *series, const SetupRun *run,
                       bool has_others, GArray *regressions)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < track->changes->len; i++) {
        const TrendChange *change = track_change(track, i);
        if (change->series != series ||
            !bsearch(&change->end, run->data, run->len, sizeof(size_t), compare_indexes))
            continue;
        if (!trend_change_is_rise(change))
            apply_fall(track, change, open, regressions);
        if (change->verdict != VERDICT_REGRESSION)
            continue;
        g_array_append_vals(open, &(size_t){regressions->len}, 1);
        g_array_append_vals(
            regressions,
            &(Regression){track, change, size_of(change), NULL, has_others, NULL, NULL}, 1);
    }
}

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
        for (size_t j = 0; !track_is_retired(summary->timeline, track) && j < runs->len; j++)
            follow_run(track, series, runs->pdata[j], runs->len > 1, regressions);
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
    return g_strdup_printf("%d %d %" G_GINT64_FORMAT " %s %s", regression->fixed_at != NULL,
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
            g_ptr_array_add(regression->fixed_at ? summary->fixed : summary->unfixed, group);
        }
        g_array_append_vals(group, regression, 1);
    }
    for (size_t i = 0; i < summary->fixed->len; i++)
        g_array_sort(summary->fixed->pdata[i], compare_largest_first);
    for (size_t i = 0; i < summary->unfixed->len; i++) {
        GArray *group = summary->unfixed->pdata[i];
        g_array_sort(group, compare_largest_first);
        for (size_t j = 0; j < group->len; j++) {
            const Regression *regression = regression_at(group, j);
            const Regression *rival =
                g_hash_table_lookup(summary->worst, regression->track->benchmark);
            if (!rival || regression_percent(regression) > regression_percent(rival))
                g_hash_table_insert(summary->worst, (void *)regression->track->benchmark,
                                    (void *)regression);
        }
    }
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
                                GHashTable *commit_places)
{
    TrendSummary *summary = g_new(TrendSummary, 1);
    *summary =
        (TrendSummary){timeline,
                       bisected,
                       commit_places,
                       NULL,
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                       g_hash_table_new(NULL, NULL),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(GArray) regressions = g_array_new(FALSE, FALSE, sizeof(Regression));
    for (size_t i = 0; i < timeline->tracks->len; i++)
        follow_track(summary, timeline->tracks->pdata[i], regressions);
    regressions_keep_main_ones(regressions);
    for (size_t i = 0; i < regressions->len; i++)
        regression_find_culprit(&g_array_index(regressions, Regression, i), summary);
    group_by_commit(summary, regressions);
    g_ptr_array_sort(summary->unfixed, compare_urgency);
    summary->headline = trend_summary_make_headline(summary);
    return summary;
}
