#include "analysis/trend/change_points.h"

#include "analysis/results/limits.h"
#include "analysis/trend/segments.h"

enum { DRIFT_PAUSE = 30, FEWEST_FOR_NOISY_DRIFT = 10 };

/* In standard errors. Drift needs more, as it sets the highest level against the lowest. */
#define STEP_ERRORS 5.0
#define DRIFT_ERRORS 6.5

typedef struct {
    Level level;
    size_t point;
} Anchor;

typedef struct {
    const Segments *segments;
    Limit limit;
    GArray *changes;
    Anchor low, high; /* the extremes since the last change */
    bool is_drifting; /* the last change is a drift, and may go on */
} Scan;

static bool is_past_limit(const Scan *scan, Level before, Level after, double errors)
{
    return limit_is_passed(scan->limit, MIN(before.value, after.value),
                           MAX(before.value, after.value)) &&
           levels_differ(before, after, errors);
}

/* True if the level at `point` cannot be compared with those before it. */
static bool take_step(Scan *scan, size_t point, bool has_new_setup)
{
    if (!segments_start_at(scan->segments, point))
        return false;
    Level before = segments_level_before(scan->segments, point);
    Level after = segments_level_after(scan->segments, point);
    if (!is_past_limit(scan, before, after, STEP_ERRORS))
        return has_new_setup;
    TrendChange step = {
        .start = point - 1, .end = point, .before = before.value, .after = after.value};
    g_array_append_val(scan->changes, step);
    return true;
}

/* The drift that is going on in this direction, or NULL. */
static TrendChange *open_drift(const Scan *scan, bool rises, size_t point)
{
    TrendChange *last = scan->is_drifting
                            ? &g_array_index(scan->changes, TrendChange, scan->changes->len - 1)
                            : NULL;
    return last && trend_change_is_rise(last) == rises && point - last->end <= DRIFT_PAUSE ? last
                                                                                           : NULL;
}

static void follow_drift(Scan *scan, Anchor here, bool rises)
{
    Anchor origin = rises ? scan->low : scan->high;
    int64_t value = here.level.value;
    TrendChange *drift = open_drift(scan, rises, here.point);
    if (drift && (rises ? value > drift->after : value < drift->after)) {
        drift->end = here.point;
        drift->after = value;
    }
    if ((value > origin.level.value) != rises ||
        !is_past_limit(scan, origin.level, here.level, DRIFT_ERRORS))
        return;
    if (drift)
        drift->limit_multiples++;
    else
        g_array_append_vals(scan->changes,
                            &(TrendChange){.start = origin.point,
                                           .end = here.point,
                                           .before = origin.level.value,
                                           .after = value,
                                           .limit_multiples = 1},
                            1);
    scan->is_drifting = true;
    scan->low = scan->high = here;
}

GArray *change_points_find(SeriesView view)
{
    g_autoptr(Segments) segments = segments_new(view.points, view.count, view.run_range);
    Scan scan = {.segments = segments,
                 .limit = view.limit,
                 .changes = g_array_new(FALSE, FALSE, sizeof(TrendChange))};
    for (size_t i = 0; i < view.count; i++) {
        Anchor here = {segments_level_around(segments, i), i};
        if (i == 0 || take_step(&scan, i, view.points[i].has_new_setup)) {
            scan.low = scan.high = here;
            scan.is_drifting = false;
            continue;
        }
        /* The noise of so few points is hardly known, and a drift is in no hurry. */
        if (view.count >= FEWEST_FOR_NOISY_DRIFT || here.level.error == 0) {
            follow_drift(&scan, here, true);
            follow_drift(&scan, here, false);
        }
        if (here.level.value <= scan.low.level.value)
            scan.low = here;
        if (here.level.value >= scan.high.level.value)
            scan.high = here;
    }
    return scan.changes;
}
