/* The formats of a flame graph. */
#pragma once

#include "model/flame_graph.h"

#include <stdio.h>

typedef void FlameWriter(FILE *stream, const FlameGraph *graph);

/* One file that needs no network. Without script it is still a picture, with exact counts on hover.
 */
FlameWriter flame_write_svg;

/* A line for each stack: its names between semicolons, and its self cost on each side. */
FlameWriter flame_write_folded;

FlameWriter flame_write_speedscope;
