#include "analysis/trend/median_runs.h"

#include "analysis/results/limits.h"
#include "analysis/results/sample.h"

#include <math.h>

static int compare_by_order(const void *left, const void *right, void *track)
{
    return batch_order_compare(track_point(track, *(const size_t *)left)->order,
                               track_point(track, *(const size_t *)right)->order);
}

static bool is_same_batch(const BatchPoint *a, const BatchPoint *b)
{
    return batch_order_compare(a->order, b->order) == 0;
}

static bool has_no_repeated_runs(const Track *track)
{
    for (size_t i = 1; i < track->points->len; i++)
        if (batch_order_compare(track_point(track, i - 1)->order, track_point(track, i)->order) >=
            0)
            return false;
    return true;
}

/* `order` lists the track's runs by time, and `points` has one point for each time. */
static bool take_medians(const Track *track, Series *series, const size_t *order,
                         const GArray *points, GError **error)
{
    g_autoptr(GArray) medians = g_array_sized_new(FALSE, FALSE, sizeof(int64_t), points->len);
    g_autofree int64_t *runs = g_new(int64_t, track->points->len);
    double range_sum = 0;
    size_t range_count = 0;
    for (size_t i = 0, next = 0; i < points->len; i++) {
        const BatchPoint *point = &g_array_index(points, BatchPoint, i);
        size_t count = 0;
        for (; next < track->points->len && is_same_batch(track_point(track, order[next]), point);
             next++) {
            runs[count] = series_value(series, order[next]);
            count += runs[count] != NO_NUMBER && point->status == STATUS_OK;
        }
        Spread spread = spread_of(runs, count);
        if (point->time_lacks_seconds && limit_is_passed(series->limit, spread.low, spread.high))
            return sample_set_cut_time(track->benchmark, point->order.time, error);
        g_array_append_val(medians, spread.median);
        if (count > 0 && spread.median != 0) {
            range_sum += fabs(spread_percent(spread)) / 100;
            range_count++;
        }
    }
    g_array_unref(series->values);
    series->values = g_steal_pointer(&medians);
    series->run_range = range_count > 0 ? range_sum / (double)range_count : 0;
    return true;
}

/* Repeated runs say more than any sign of threads. */
static void note_repeating(const Track *track, const Series *series, const size_t *order,
                           GArray *points)
{
    for (size_t i = 0, first = 0, next = 0; i < points->len; i++, first = next) {
        BatchPoint *point = &g_array_index(points, BatchPoint, i);
        bool are_equal = true;
        for (; next < track->points->len && is_same_batch(track_point(track, order[next]), point);
             next++)
            are_equal &= counts_are_nearly_equal(series_value(series, order[first]),
                                                 series_value(series, order[next]));
        if (next - first > 1 && point->status == STATUS_OK)
            point->repeating = are_equal ? REPEATING_YES : REPEATING_NO;
    }
}

bool track_take_medians(Track *track, GError **error)
{
    if (has_no_repeated_runs(track))
        return true;
    size_t count = track->points->len;
    g_autoptr(GArray) indexes = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++)
        g_array_append_val(indexes, i);
    g_array_sort_with_data(indexes, compare_by_order, track);
    const size_t *order = (const size_t *)indexes->data;

    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(BatchPoint));
    for (size_t i = 0; i < count; i++) {
        const BatchPoint *run = track_point(track, order[i]);
        BatchPoint *last = i > 0 ? &g_array_index(points, BatchPoint, points->len - 1) : NULL;
        if (!last || !is_same_batch(last, run))
            g_array_append_vals(points, run, 1);
        else if (last->revision != run->revision || last->setup != run->setup)
            return sample_set_mixed(track->benchmark, error);
        else if (last->status == STATUS_OK)
            last->status = run->status;
    }
    const Series *instructions = track_find_series(track, metrics[METRIC_instruction].name);
    if (instructions)
        note_repeating(track, instructions, order, points);
    for (size_t i = 0; i < track->series->len; i++)
        if (!take_medians(track, track->series->pdata[i], order, points, error))
            return false;
    g_array_unref(track->points);
    track->points = g_steal_pointer(&points);
    return true;
}
