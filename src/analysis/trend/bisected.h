/* Finds the commit behind a regression in the rows that `bisect` saved. */
#pragma once

#include "model/rows/trend_summary.h"

/* Sets the regression's `culprit` if one commit between its two sides explains the whole rise. */
void regression_find_culprit(Regression *regression, const TrendSummary *summary);
