/*
 * Cuts a noisy series into flat segments. Averages within a segment remove noise and blur no step.
 */
#pragma once

#include "analysis/trend/noise.h"

#include <glib.h>

/* The most points that are averaged. */
enum { LEVEL_SPAN = 15 };

typedef struct {
    int64_t value;
    double error; /* its standard error */
} Level;

typedef struct Segments Segments;

/* Borrows the points. Where the series is exact, each point is a segment of its own. */
Segments *segments_new(const SeriesPoint *points, size_t count, double run_range);
void segments_free(Segments *segments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Segments, segments_free)

/* True if a segment starts at the point. */
bool segments_start_at(const Segments *segments, size_t point);

/* The level up to just before the point, from the point on, and on both sides of it. */
Level segments_level_before(const Segments *segments, size_t point);
Level segments_level_after(const Segments *segments, size_t point);
Level segments_level_around(const Segments *segments, size_t point);

/* True if they lie more than so many standard errors apart. */
bool levels_differ(Level first, Level second, double errors);
