#include "analysis/trend/new_changes.h"

#include "analysis/trend/segments.h"

#include <math.h>

/*
 * A change that barely exceeds the noise can come and go over so many points. It is reported once.
 */
enum { LOOKBACK_POINTS = 40 };

static size_t gap(size_t first, size_t second)
{
    return first > second ? first - second : second - first;
}

static double size_of(const TrendChange *change)
{
    return fabs((double)change->after - (double)change->before);
}

/* More points may shift a noisy change. Returns changes->len if none matches `old`. */
static size_t find_match(const GArray *changes, size_t first, const TrendChange *old)
{
    size_t match = changes->len;
    size_t least = SIZE_MAX;
    for (size_t i = first; i < changes->len; i++) {
        const TrendChange *change = &g_array_index(changes, TrendChange, i);
        if (change->start >= old->end + LEVEL_SPAN)
            break;
        size_t distance = gap(change->start, old->start) + gap(change->end, old->end);
        if (trend_change_is_rise(change) == trend_change_is_rise(old) &&
            change->end + LEVEL_SPAN > old->start && distance < least) {
            match = i;
            least = distance;
        }
    }
    return match;
}

/* `old` was found among `seen` points. A change that has doubled since then is reported again. */
static bool was_reported(const TrendChange *change, const TrendChange *old, size_t seen)
{
    if (trend_change_is_drift(change) && trend_change_is_drift(old))
        return g_bit_storage(change->limit_multiples) <= g_bit_storage(old->limit_multiples);
    return (trend_change_is_drift(change) || change->end < seen) &&
           size_of(change) < 2 * size_of(old);
}

static void mark_known(const GArray *changes, SeriesView earlier_view, bool *is_known)
{
    g_autoptr(GArray) earlier = change_points_find(earlier_view);
    for (size_t i = 0, first = 0; i < earlier->len; i++) {
        const TrendChange *old = &g_array_index(earlier, TrendChange, i);
        while (first < changes->len &&
               g_array_index(changes, TrendChange, first).end + LEVEL_SPAN <= old->start)
            first++;
        size_t match = find_match(changes, first, old);
        if (match < changes->len)
            is_known[match] |=
                was_reported(&g_array_index(changes, TrendChange, match), old, earlier_view.count);
    }
}

static bool may_know_more(const GArray *changes, const bool *is_known, size_t seen)
{
    for (size_t i = 0; i < changes->len; i++) {
        const TrendChange *change = &g_array_index(changes, TrendChange, i);
        if (!is_known[i] && (trend_change_is_drift(change) ? change->start : change->end) < seen)
            return true;
    }
    return false;
}

void changes_mark_new(GArray *changes, SeriesView view, size_t known)
{
    g_autofree bool *is_known = g_new0(bool, changes->len + 1);
    bool has_new_points = known < view.count;
    for (view.count = known; has_new_points && known - view.count < LOOKBACK_POINTS &&
                             may_know_more(changes, is_known, view.count);
         view.count--)
        mark_known(changes, view, is_known);
    for (size_t i = 0; i < changes->len; i++)
        g_array_index(changes, TrendChange, i).is_in_window = has_new_points && !is_known[i];
}
