/*
 * Splits a series by setup. A run with another tool or cache geometry may stand between two nightly
 * runs, or two setups, hosts or labels may take turns. In one series, each setup would hide the
 * other's steps.
 */
#pragma once

#include "model/rows/trend_summary.h"

/* An array of SetupRun, which together hold every good point once. */
GPtrArray *series_split_by_setup(const Track *track, const Series *series);

bool point_has_new_setup(const BatchPoint *before, const BatchPoint *after);
