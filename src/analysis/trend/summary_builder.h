/* Tells which regressions of a timeline were undone later, and groups them by commit. */
#pragma once

#include "model/rows/trend_summary.h"

/* The timeline has its changes and causes. The other two may be NULL. The summary borrows all. */
TrendSummary *trend_summary_new(const Timeline *timeline, const Timeline *bisected,
                                GHashTable *commit_places);
