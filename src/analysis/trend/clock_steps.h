/* Carries the changes that only the clock has seen from `bisect -o` to a history's report. */
#pragma once

#include "analysis/profile/match_functions.h"
#include "model/rows/timeline.h"

/* A copy of a counted row with its time, and with the first cause as a counter. `causes` may be
 * NULL. */
Result *clock_step_row(const Result *row, int64_t time_us, const GArray *causes, Side side);

/* A ResultSink that copies those rows into the Results in `context`. */
bool clock_steps_collect(const Result *row, void *context, GError **error);

/*
 * Gives the timeline a step in time_us for each two such rows, at the first batch that has the
 * later one's commit. `commit_places` is as from commits_count_back.
 */
void clock_steps_add(Timeline *timeline, const Results *rows, GHashTable *commit_places);
