/* Finds the steps and drifts in a timeline, and the functions that caused them. */
#pragma once

#include "analysis/profile/find_causes.h"
#include "model/rows/timeline.h"

/* Either may be NO_BATCH, for no bound. */
typedef struct {
    BatchOrder since;      /* leaves out the changes that ended up to here */
    BatchOrder known_till; /* leaves out those that the batches up to here already showed */
} TrendWindow;

#define WHOLE_HISTORY ((TrendWindow){NO_BATCH, NO_BATCH})

/* Fills each track's changes. */
void trend_find_changes(Timeline *timeline, TrendWindow window);

/* Fills the causes of each change from the kept profiles on its two sides, skipping the `first`
 * oldest. */
void trend_find_causes(Timeline *timeline, const ProfileSource *profiles, size_t first);
