/* Reduces the repeated runs of each batch to their median. */
#pragma once

#include "model/rows/timeline.h"

/*
 * Sorts a track's points, and replaces those of one time with their median. One failed run makes
 * the batch a gap. Fails if they differ in revision or setup, and so cannot be repeated runs.
 */
bool track_take_medians(Track *track, GError **error);
