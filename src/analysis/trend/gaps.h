/* Finds the benchmarks that failed, are missing or are new. A report tells of these first. */
#pragma once

#include "model/rows/trend_summary.h"

/* An array of Gap. */
GArray *gaps_find(const Timeline *timeline);

char *gaps_describe(const GArray *gaps);
