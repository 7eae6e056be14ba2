/* Finds the steps and drifts in a timeline, and the functions that caused them. */
#pragma once

#include "analysis/profile/find_causes.h"
#include "analysis/results/commit_source.h"

/* Either may be NO_BATCH, for no bound. */
typedef struct {
    BatchOrder since;      /* leaves out the changes that ended up to here */
    BatchOrder known_till; /* leaves out those that the batches up to here already showed */
} TrendWindow;

#define WHOLE_HISTORY ((TrendWindow){NO_BATCH, NO_BATCH})

/* Fills each track's changes, and marks those of the window. The rest of these steps may follow. */
void trend_find_changes(Timeline *timeline, TrendWindow window);

/* From the kept profiles, for each benchmark that has one of the `most` latest changes in the
 * window. */
void trend_find_causes(Timeline *timeline, const ProfileSource *profiles, size_t most);

void trend_find_accepted(Timeline *timeline, const CommitSource *commits);

/* For standing.c. */
void trend_explain(const ProfileSource *profiles, const Track *track, TrendChange *change);
bool series_may_have_changes(const Series *series);
