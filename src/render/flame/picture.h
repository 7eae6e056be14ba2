/* What the parts of a flame graph's SVG share. */
#pragma once

#include "model/profile/flame_graph.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    const FlameGraph *graph;
    double *widths; /* by node: the larger side's self cost, and the widths of its children */
    double undrawn_width, unsearched_width; /* wider nodes are drawn, or known to the search */
    GArray *changed; /* of uint32_t: the functions whose own cost changed most, largest first */
} Picture;

static inline bool picture_draws(const Picture *picture, int32_t node)
{
    return node == 0 || picture->widths[node] > picture->undrawn_width;
}

/* The script's block of JSON. flame.js has its type. */
void picture_write_data(const Picture *picture);
