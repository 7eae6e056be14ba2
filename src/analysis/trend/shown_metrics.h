/* Which of a timeline's metrics a report shows. */
#pragma once

#include "model/rows/timeline.h"

/* Drops each metric but `kept` that is 0 wherever it was measured. The changes stay valid. */
void timeline_drop_zero_metrics(Timeline *timeline, const char *kept);

/* For a table with room for one: predicted cycles if they span the history, else instructions. */
const char *timeline_sole_metric(const Timeline *timeline);
