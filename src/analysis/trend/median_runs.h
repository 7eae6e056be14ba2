#pragma once

#include "model/timeline.h"

/*
 * Sorts a track's nights, and folds those of one time into their median. One failed run makes the
 * night a gap. Fails if they differ in revision or setup, and so cannot be repeated runs.
 */
bool track_take_medians(Track *track);
