/*
 * Estimates the noise of a series: how much it varies from batch to batch with no change of code.
 */
#pragma once

#include "model/rows/timeline.h"

/* One good batch of a series. The flags compare it with the point before. */
typedef struct {
    int64_t value;
    bool has_new_setup;
    bool has_same_code, has_new_code; /* neither, if a revision is unknown */
    Repeating repeating;
} SeriesPoint;

/*
 * For each point, the standard deviation of the noise around it, as a fraction of the value, and 0
 * where the series is exact. Steps, drift and single outliers do not count as noise. While there
 * are few points, the range of their repeated runs sets a floor.
 */
double *noise_estimate(const SeriesPoint *points, size_t count, double run_range);
