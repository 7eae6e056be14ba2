/* The tables and text of `benchcli trend`. The timeline must have its changes and their causes. */
#pragma once

#include "model/report.h"
#include "model/timeline.h"

/* The table `steps`, with a row for each change, oldest first. */
Table *trend_steps_table(const Timeline *timeline);

typedef struct {
    size_t changes, regressions;
} TrendCount;

/* Adds that table, and a view of the latest changes or, if it `shows_all`, of all. */
TrendCount trend_report(const Timeline *timeline, bool shows_all, Report *report);
