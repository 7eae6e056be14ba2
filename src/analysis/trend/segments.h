/* A series cut into pieces at its edges, so that averages remove its noise and blur no step. */
#pragma once

#include "analysis/trend/noise.h"

#include <glib.h>

/* The most points that are averaged. */
enum { LEVEL_SPAN = 15 };

typedef struct {
    int64_t value;
    double error; /* its standard error */
} Level;

typedef struct Levels Levels;

/* Borrows the points. Where the series is exact, each point is a piece of its own. */
Levels *levels_new(const Point *points, size_t count, double run_range);
void levels_free(Levels *levels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levels, levels_free)

/* True if a piece starts at the point. */
bool levels_has_edge(const Levels *levels, size_t point);

/* The level up to just before the point, from the point on, and on both sides of it. */
Level levels_before(const Levels *levels, size_t point);
Level levels_after(const Levels *levels, size_t point);
Level levels_around(const Levels *levels, size_t point);

/* True if they lie more than so many standard errors apart. */
bool levels_differ(Level first, Level second, double errors);
