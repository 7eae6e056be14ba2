#include "analysis/trend/bisected.h"

#include "analysis/results/limits.h"
#include "analysis/trend/split_by_setup.h"

static const Track *find_same_track(const Timeline *timeline, const Track *wanted)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        if (strcmp(track->benchmark, wanted->benchmark) == 0 &&
            strcmp(track->phase, wanted->phase) == 0)
            return track;
    }
    return NULL;
}

/* The two histories may differ in level, so only the size of the rise is carried over. */
static bool explains_rise(const TrendChange *change, int64_t before, int64_t after)
{
    if (before == NO_NUMBER || after == NO_NUMBER)
        return false;
    Limit limit = change->series->limit;
    int64_t expected = number_add_saturating(change->before, number_difference(before, after));
    return limit_is_passed(limit, before, after) &&
           !limit_is_passed(limit, MIN(expected, change->after), MAX(expected, change->after));
}

static int compare_by_time(const void *left, const void *right, void *track)
{
    return number_compare(&track_point(track, *(const size_t *)left)->order.time,
                          &track_point(track, *(const size_t *)right)->order.time);
}

static GArray *list_in_order_of_measuring(const Track *track)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < track->points->len; i++)
        g_array_append_val(points, i);
    g_array_sort_with_data(points, compare_by_time, (void *)track);
    return points;
}

/*
 * A search saves the parent and then the culprit. Rows of two searches are never paired, as what
 * git does not track may have changed between them. Of two that fit, the later search wins.
 */
void regression_find_culprit(Regression *regression, const TrendSummary *summary)
{
    Origin origin = trend_summary_origin(summary, regression);
    const Track *track = summary->bisected && origin.kind == ORIGIN_SEVERAL_COMMITS
                             ? find_same_track(summary->bisected, regression->track)
                             : NULL;
    const Series *series =
        track ? track_find_series(track, regression->change->series->metric) : NULL;
    g_autoptr(GArray) points = series ? list_in_order_of_measuring(track) : NULL;
    for (size_t i = 0; points && i + 1 < points->len; i++) {
        size_t before = g_array_index(points, size_t, i);
        size_t after = g_array_index(points, size_t, i + 1);
        const BatchPoint *parent = track_point(track, before);
        const BatchPoint *commit = track_point(track, after);
        if (trend_summary_count_commits(summary, parent->revision, commit->revision) == 0)
            continue;
        i++;
        size_t from_start =
            trend_summary_count_commits(summary, origin.last_good, commit->revision);
        if (from_start > 0 && from_start <= origin.commit_count &&
            trend_summary_count_commits(summary, parent->revision, commit->revision) == 1 &&
            !point_has_new_setup(parent, commit) &&
            explains_rise(regression->change, series_value(series, before),
                          series_value(series, after))) {
            regression->culprit = commit->revision;
            regression->culprit_parent = parent->revision;
        }
    }
}
