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
    Limit limit = change->series->limit;
    int64_t expected = number_add_saturating(change->before, number_difference(before, after));
    return !limit_is_passed(limit, MIN(expected, change->after), MAX(expected, change->after));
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

typedef struct {
    const BatchPoint *parent, *commit;
    int64_t before, after;
} Culprit;

/*
 * Those within a step, in the order of their searches. A search saves the parent and then the
 * culprit. Rows of two searches are never paired, as what git does not track may have changed.
 */
static GArray *list_culprits(const Track *own, const TrendChange *change, const Timeline *bisected,
                             const CommitSource *commits)
{
    GArray *culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
    const char *const revisions[SIDE_COUNT] = {track_point(own, change->start)->revision,
                                               change_end(own, change)->revision};
    const Track *track = trend_change_is_drift(change) ? NULL : find_same_track(bisected, own);
    const Series *series = track ? track_find_series(track, change->series->metric) : NULL;
    g_autoptr(GArray) points = series ? list_in_order_of_measuring(track) : NULL;
    for (size_t i = 0; points && i + 1 < points->len; i++) {
        size_t before = g_array_index(points, size_t, i);
        size_t after = g_array_index(points, size_t, i + 1);
        Culprit found = {track_point(track, before), track_point(track, after),
                         series_value(series, before), series_value(series, after)};
        if (g_strcmp0(commits->find_parent(revisions, found.commit->revision, commits->context),
                      found.parent->revision) != 0)
            continue;
        i++;
        if (found.before != NO_NUMBER && found.after != NO_NUMBER &&
            !point_has_new_setup(found.parent, found.commit) &&
            limit_is_passed(change->series->limit, found.before, found.after))
            g_array_append_val(culprits, found);
    }
    return culprits;
}

static int compare_largest_first(const void *left, const void *right)
{
    const Culprit *a = left;
    const Culprit *b = right;
    return number_compare(&(int64_t){number_difference(b->before, b->after)},
                          &(int64_t){number_difference(a->before, a->after)});
}

/* Several searches may have found one commit. */
static void list_parts(Regression *regression, GArray *culprits)
{
    double step = (double)number_difference(regression->change->before, regression->change->after);
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    g_array_sort(culprits, compare_largest_first);
    for (size_t i = 0; i < culprits->len && regression->part_count < MOST_STEP_PARTS; i++) {
        Culprit found = g_array_index(culprits, Culprit, i);
        if (g_hash_table_add(listed, (void *)found.commit->revision))
            regression->parts[regression->part_count++] =
                (StepPart){found.commit->revision,
                           100 * (double)number_difference(found.before, found.after) / step};
    }
}

/* Of two that fit, the later search wins. */
void regression_find_culprit(Regression *regression, const Timeline *bisected,
                             const CommitSource *commits)
{
    g_autoptr(GArray) culprits =
        list_culprits(regression->track, regression->change, bisected, commits);
    for (size_t i = 0; i < culprits->len; i++) {
        Culprit found = g_array_index(culprits, Culprit, i);
        if (explains_rise(regression->change, found.before, found.after)) {
            regression->culprit = found.commit;
            regression->culprit_parent = found.parent;
        }
    }
    if (!regression->culprit)
        list_parts(regression, culprits);
}

void bisected_revoke_acceptances(Timeline *timeline, const Timeline *bisected,
                                 const CommitSource *commits)
{
    g_autoptr(GArray) all = timeline_list_changes(timeline);
    for (size_t i = 0; i < all->len; i++) {
        TrackChange item = g_array_index(all, TrackChange, i);
        TrendChange *change = item.change;
        g_autoptr(GArray) culprits = change->verdict == VERDICT_ACCEPTED
                                         ? list_culprits(item.track, change, bisected, commits)
                                         : NULL;
        for (size_t j = 0; culprits && j < culprits->len; j++) {
            Culprit found = g_array_index(culprits, Culprit, j);
            AcceptQuery query = {item.track->benchmark,
                                 item.track->phase,
                                 {found.parent->revision, found.commit->revision},
                                 NULL};
            if (!commits->find_acceptance(&query, commits->context).revision) {
                change->verdict = VERDICT_REGRESSION;
                change->note = "only a part of it is accepted";
            }
        }
    }
}
