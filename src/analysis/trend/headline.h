/* The sentence at the top of a report. */
#pragma once

#include "model/rows/trend_summary.h"

char *trend_summary_make_headline(const TrendSummary *summary);
