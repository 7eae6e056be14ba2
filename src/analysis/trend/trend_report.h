/* The tables and text of `benchcli trend`. The timeline must have its changes and their causes. */
#pragma once

#include "model/rows/timeline.h"
#include "model/table/report.h"

/* The table `steps`, with a row for each change, oldest first. */
Table *trend_steps_table(const Timeline *timeline);

enum { TREND_MOST_LINES = 40 };

/* A benchmark's changes that end in one batch count as one. */
typedef struct {
    size_t changes, regressions, standing, of_setup;
} TrendCount;

typedef enum { TREND_LATEST_LINES, TREND_ALL_LINES, TREND_EVERY_COUNT } TrendDetail;

/* Adds that table, and a view that starts with the verdict and `headline`, which may be "". */
TrendCount trend_report(const Timeline *timeline, const char *headline, TrendDetail detail,
                        Report *report);
