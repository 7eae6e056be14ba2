/* The shape of a simulated cache. */
#pragma once

#include "engine/core/basics.h"

typedef struct {
    uint32_t sets, ways, line_bits;
} Geometry;

/* The simulation is compiled a second time for benchcli's defaults, with them as constants. */
#define USUAL_FIRST_LEVEL ((Geometry){64, 8, 6})
#define USUAL_LAST_LEVEL ((Geometry){8192, 16, 6})

static inline bool geometry_equals(Geometry a, Geometry b)
{
    return a.sets == b.sets && a.ways == b.ways && a.line_bits == b.line_bits;
}
