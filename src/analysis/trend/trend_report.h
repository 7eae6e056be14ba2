/* The tables and text of `benchcli trend`. The timeline must have its changes and their causes. */
#pragma once

#include "model/report.h"
#include "model/timeline.h"

/* The table `steps`, with a row for each change, oldest first. */
Table *trend_steps_table(const Timeline *timeline);

/* How many of the oldest changes the view leaves out, unless it shows all. They need no causes. */
size_t trend_count_hidden_changes(const Timeline *timeline);

typedef struct {
    size_t changes, regressions;
} TrendCount;

/* Adds that table, and a view of the latest changes or, if it `shows_all`, of all. */
TrendCount trend_report(const Timeline *timeline, bool shows_all, Report *report);
