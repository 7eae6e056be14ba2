/* SVG charts of one series. However long it is, a chart has a bounded number of points. */
#pragma once

#include "base/string_pool.h"
#include "model/timeline.h"

#include <stdio.h>

/*
 * For hovering, data-points lists a pair for each point of the line: the number in `captions` of
 * its time and revision, and its value.
 */
void chart_write(FILE *stream, const Track *track, const Series *series, StringPool *captions);

/* The latest points, with no axes. */
void chart_write_sparkline(FILE *stream, const Track *track, const Series *series);
