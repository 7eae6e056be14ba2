/*
 * How far paired differences lie from 0, by the estimate of Hodges and Lehmann and the interval of
 * Wilcoxon's signed ranks. They assume no distribution, and a few outliers hardly move them.
 */
#pragma once

#include <stddef.h>

enum { SHIFT_VALUE_LIMIT = 100 };

typedef struct {
    double middle, low, high;
} Interval;

/*
 * Each end is wrong with a chance of at most `risk`. The ends are infinite if there are too few
 * values for that.
 */
Interval shift_estimate(const double *values, size_t count, double risk);
