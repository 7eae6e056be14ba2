/* Finds the steps and drifts in a timeline, and the functions that caused them. */
#pragma once

#include "analysis/profile/find_causes.h"
#include "model/timeline.h"

/* Either time may be NO_NUMBER, for no bound. */
typedef struct {
    int64_t since;      /* leaves out the changes that ended before this time */
    int64_t known_till; /* leaves out those that the batches up to this time already showed */
} TrendWindow;

#define WHOLE_HISTORY ((TrendWindow){NO_NUMBER, NO_NUMBER})

/* Fills each track's changes. */
void trend_find_changes(Timeline *timeline, TrendWindow window);

/* Fills the causes of each change from the kept profiles on its two sides, skipping the `first`
 * oldest. */
void trend_find_causes(Timeline *timeline, const ProfileSource *profiles, size_t first);
