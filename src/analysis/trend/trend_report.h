/* The tables and text of `benchcli trend`. The timeline must have its changes and their causes. */
#pragma once

#include "model/rows/timeline.h"
#include "model/table/report.h"

/* The table `steps`, with a row for each change, oldest first. */
Table *trend_steps_table(const Timeline *timeline);

/* How many of the oldest changes the view leaves out, unless it shows all. They need no causes. */
size_t trend_count_hidden_changes(const Timeline *timeline);

/* A benchmark's changes that end in one batch count as one. */
typedef struct {
    size_t changes, regressions, of_setup;
} TrendCount;

typedef enum { TREND_LATEST_LINES, TREND_ALL_LINES, TREND_EVERY_COUNT } TrendDetail;

/* Adds that table, and a view that starts with the verdict. */
TrendCount trend_report(const Timeline *timeline, TrendDetail detail, Report *report);
