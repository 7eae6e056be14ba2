/*
 * Finds the steps and drifts that pass a limit in one series of numbers. docs/nightly.md gives the
 * method.
 */
#pragma once

#include "analysis/trend/noise.h"
#include "model/rows/timeline.h"

/* The good points of a series, or some of them. */
typedef struct {
    const SeriesPoint *points;
    size_t count;
    Limit limit;
    double run_range; /* as in Series */
} SeriesView;

/*
 * An array of TrendChange, oldest first, whose `start` and `end` index the view's points. A fall
 * counts if the rise back would pass the limit.
 */
GArray *change_points_find(SeriesView view);
