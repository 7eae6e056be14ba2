/* The tables and text of `benchcli bisect`. */
#pragma once

#include "analysis/results/compare.h"
#include "model/table/report.h"

typedef struct {
    const char *revision, *subject, *author;
    const char *revision_before; /* that it is compared with */
    const Outcome *outcome;      /* of that comparison */
    const char *note;            /* sentences on what makes it less than the whole story, or "" */
} Culprit;

/* `culprits` is an array of Culprit, oldest commit first. */
void culprits_report(const GArray *culprits, Report *report);
