/* Two batches of a track, as the gate sees them. */
#pragma once

#include "analysis/results/gate_rules.h"
#include "analysis/trend/change_points.h"
#include "model/rows/trend_summary.h"

/* A row with the point's setup, revision and output. */
Result point_as_row(const BatchPoint *point);

/* For a change in `series`, whose levels need not be the points' own values. */
GatePair point_pair(const Track *track, const TrendChange *change);

/* The points of a run, for g_free. */
SeriesPoint *points_of_run(const Track *track, const Series *series, const SetupRun *run);
