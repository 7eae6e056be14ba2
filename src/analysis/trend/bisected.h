/* Finds the commits of a step among the rows that bisect has saved. */
#pragma once

#include "analysis/results/commit_source.h"
#include "model/rows/trend_summary.h"

/* Sets the culprit if one commit has all of the step's rise. */
void regression_find_culprit(Regression *regression, const Timeline *bisected,
                             const CommitSource *commits);

/* An accepted step is a regression after all if a commit that accepts nothing has a part in it. */
void bisected_revoke_acceptances(Timeline *timeline, const Timeline *bisected,
                                 const CommitSource *commits);
