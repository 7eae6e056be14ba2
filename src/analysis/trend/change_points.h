/* Steps and drift in one series of numbers. docs/nightly.md gives the method. */
#pragma once

#include "analysis/trend/noise.h"
#include "model/metric.h"

#include <glib.h>

typedef struct {
    size_t start, end; /* points: the last at the old level, and the first at the new */
    int64_t before, after;
    unsigned laps; /* 0 for a step; for a drift, how many times over it has passed the limit */
} Move;

typedef struct {
    const Point *points;
    size_t count;
    Limit limit;
    double run_range; /* as in Series */
} Course;

/* An array of Move, oldest first. A fall counts if the rise back would pass the limit. */
GArray *moves_find(Course course);

static inline bool move_is_rise(const Move *move)
{
    return move->after > move->before;
}
