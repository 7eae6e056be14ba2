/* The nights on which counts moved, and why. */
#pragma once

#include "analysis/profile/cause.h"
#include "model/report.h"
#include "model/timeline.h"

/* Either may be NO_NUMBER, for no bound. */
typedef struct {
    int64_t since;      /* leaves out the shifts that ended before this time */
    int64_t known_till; /* leaves out those that the batches up to this time had shown */
} TrendWindow;

/* Fills each track's shifts. */
void trend_find_shifts(Timeline *timeline, TrendWindow window);

typedef struct {
    size_t shifts, regressions;
} TrendCount;

/*
 * Adds the table `steps` and its view, and gives each shift the functions behind it. Unless it
 * `shows_all`, the view has only the latest.
 */
TrendCount trend_report(Timeline *timeline, const ProfileSource *profiles, bool shows_all,
                        Report *report);
