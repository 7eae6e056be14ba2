/* What a profile spends on collecting garbage, and on merging and sorting freed memory. */
#pragma once

#include "analysis/profile/line_map.h"
#include "model/metric.h"

/* Its `calls` are the collections. `phase` may be empty. Fails if the profile lacks it. */
bool collections_find(const LineMap *map, Side side, const char *phase, Counts *counts);
