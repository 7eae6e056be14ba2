/* Fits cost = start-up + factor x size^exponent to a few points. */
#pragma once

#include <stddef.h>

typedef struct {
    double size, cost; /* both above 0 */
} FitPoint;

/*
 * The exponent, to two decimals, or NAN if no such curve is near the points. Sorts them by size.
 * It needs three.
 */
double power_fit(FitPoint *points, size_t count);
