/*
 * A run with another tool or geometry may stand between two nights, or two setups may take turns.
 * Those are separate strands of one series, or each would hide the other's steps.
 */
#pragma once

#include "model/timeline.h"

/* An array of strands. Each is a GArray of size_t: some of the series' good nights, in order. */
GPtrArray *strands_find(const Track *track, const Series *series);

bool night_has_new_setup(const Night *before, const Night *after);
