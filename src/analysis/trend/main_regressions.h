/* One rise of a benchmark shows in many of its counts and phases. This picks the one to tell of. */
#pragma once

#include "model/rows/trend_summary.h"

/* `regressions` is an array of Regression, in the order of their tracks. It ends up latest first.
 */
void regressions_keep_main_ones(GArray *regressions, GHashTable *worst);

/* Before that. Fills the table `worst` of a TrendSummary. */
void regressions_find_worst(const GArray *regressions, GHashTable *worst);
