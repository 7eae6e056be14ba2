/* The formats of a flame graph. */
#pragma once

#include "base/slice.h"
#include "model/profile/flame_graph.h"

#include <stdio.h>

typedef void FlameWriter(FILE *stream, const FlameGraph *graph);

/* One file that needs no network. Without script it is still a picture, with exact counts on hover.
 */
FlameWriter flame_write_svg;
void flame_write_small_svg(FILE *stream, const FlameGraph *graph, size_t most_frames);

/* True for the start of such a file. */
bool flame_is_svg(Slice start);

/* A line for each stack: its names between semicolons, and its self cost on each side. */
FlameWriter flame_write_folded;

FlameWriter flame_write_speedscope;
