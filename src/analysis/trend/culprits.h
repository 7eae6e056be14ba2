/* The tables and text of `benchcli bisect`. */
#pragma once

#include "analysis/results/compare.h"
#include "model/table/report.h"

/* Of one count, over the whole range. */
typedef struct {
    const char *phase, *metric;
    int64_t before, after;
    bool is_first; /* of several phases, so no culprit of it is listed under another */
} CulpritRise;

static inline bool culprit_rises_are_of_one_count(CulpritRise a, CulpritRise b)
{
    return strcmp(a.phase, b.phase) == 0 && strcmp(a.metric, b.metric) == 0;
}

typedef struct {
    const char *revision, *subject, *author;
    const char *revision_before; /* that it is compared with */
    const Outcome *outcome;      /* of that comparison */
    const Change *change;
    CulpritRise rise;
    int64_t left;     /* its part in that; NO_NUMBER if it only takes it past the limit */
    const char *note; /* sentences on what makes it less than the whole story, or "" */
} Culprit;

/* Sorts an array of Culprit by the largest part that each commit has in a rise, and reports it. */
void culprits_report(GArray *culprits, Report *report);
