#include "analysis/trend/change_points.h"

#include "analysis/results/limits.h"
#include "analysis/trend/segments.h"

enum { DRIFT_PAUSE = 30 };

/* In standard errors. Drift needs more, as it sets the highest level against the lowest. */
#define STEP_ERRORS 5.0
#define DRIFT_ERRORS 6.5

typedef struct {
    Level level;
    size_t point;
} Anchor;

typedef struct {
    const Levels *levels;
    Limit limit;
    GArray *moves;
    Anchor low, high; /* the extremes since the last move */
    bool is_drifting; /* the last move is a drift, and may go on */
} Walk;

static bool is_past_limit(const Walk *walk, Level before, Level after, double errors)
{
    return limit_is_passed(walk->limit, MIN(before.value, after.value),
                           MAX(before.value, after.value)) &&
           levels_differ(before, after, errors);
}

/* True if the level at `point` cannot be compared with those before it. */
static bool take_step(Walk *walk, size_t point, bool has_new_setup)
{
    if (!levels_has_edge(walk->levels, point))
        return false;
    Level before = levels_before(walk->levels, point);
    Level after = levels_after(walk->levels, point);
    if (!is_past_limit(walk, before, after, STEP_ERRORS))
        return has_new_setup;
    Move step = {point - 1, point, before.value, after.value, 0};
    g_array_append_val(walk->moves, step);
    return true;
}

/* The drift that is going on in this direction, or NULL. */
static Move *open_drift(const Walk *walk, bool rises, size_t point)
{
    Move *last = walk->is_drifting ? &g_array_index(walk->moves, Move, walk->moves->len - 1) : NULL;
    return last && move_is_rise(last) == rises && point - last->end <= DRIFT_PAUSE ? last : NULL;
}

static void follow_drift(Walk *walk, Anchor here, bool rises)
{
    Anchor origin = rises ? walk->low : walk->high;
    int64_t value = here.level.value;
    Move *drift = open_drift(walk, rises, here.point);
    if (drift && (rises ? value > drift->after : value < drift->after)) {
        drift->end = here.point;
        drift->after = value;
    }
    if ((value > origin.level.value) != rises ||
        !is_past_limit(walk, origin.level, here.level, DRIFT_ERRORS))
        return;
    if (drift)
        drift->laps++;
    else
        g_array_append_vals(walk->moves,
                            &(Move){origin.point, here.point, origin.level.value, value, 1}, 1);
    walk->is_drifting = true;
    walk->low = walk->high = here;
}

GArray *moves_find(Course course)
{
    g_autoptr(Levels) levels = levels_new(course.points, course.count, course.run_range);
    Walk walk = {
        .levels = levels, .limit = course.limit, .moves = g_array_new(FALSE, FALSE, sizeof(Move))};
    for (size_t i = 0; i < course.count; i++) {
        Anchor here = {levels_around(levels, i), i};
        if (i == 0 || take_step(&walk, i, course.points[i].has_new_setup)) {
            walk.low = walk.high = here;
            walk.is_drifting = false;
            continue;
        }
        follow_drift(&walk, here, true);
        follow_drift(&walk, here, false);
        if (here.level.value <= walk.low.level.value)
            walk.low = here;
        if (here.level.value >= walk.high.level.value)
            walk.high = here;
    }
    return walk.moves;
}
