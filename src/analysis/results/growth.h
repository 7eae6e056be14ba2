/* How a benchmark's instructions grow with a numeric parameter of its suite. */
#pragma once

#include "model/rows/result.h"
#include "model/table/report.h"

typedef struct {
    char *benchmark; /* with {parameter} in place of its value */
    char *parameter;
    GArray *points;
    double exponent; /* NAN if the points do not give one */
} Growth;

/* An array of Growth, from the samples of samples_group. */
GPtrArray *growths_find(const GPtrArray *samples);

void growths_report(const GPtrArray *growths, Report *report);

/* Reports those whose exponent differs between two arrays of Growth. */
void growths_report_changes(const GPtrArray *before, const GPtrArray *after, Report *report);
