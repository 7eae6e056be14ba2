/* Groups the regressions of a timeline by commit, and words its verdict. */
#pragma once

#include "analysis/results/commit_source.h"
#include "model/rows/trend_summary.h"

/* The timeline has been judged. The next two may be NULL. The summary borrows all. */
TrendSummary *trend_summary_new(const Timeline *timeline, const Timeline *bisected,
                                GHashTable *commit_places, const CommitSource *commits);
