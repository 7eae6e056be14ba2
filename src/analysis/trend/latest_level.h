/* Sets a series' latest value against its earlier ones. */
#pragma once

#include "analysis/trend/split_by_setup.h"
#include "model/rows/trend_summary.h"

/* `runs` are from series_split_by_setup. Only the one with the latest value counts. */
LatestLevel series_find_latest_level(const Track *track, const Series *series,
                                     const GPtrArray *runs);
