/* What one run leaves to be judged, whichever tool measured it. */
#pragma once

#include "model/counters.h"
#include "model/metric.h"

typedef struct {
    Counts counts;
    Counters *counters;
    int64_t processes;
    int crash_signal; /* with which some process of the tree crashed, or 0 */
    bool has_started; /* the tool got as far as running the program */
    bool has_probe;   /* some program of the tree loaded it */
    bool must_stop;   /* the marks are in disorder or past a limit, so going on is of no use */
    char *trouble;    /* the first reason why the numbers cannot be trusted, or NULL */
    GPtrArray *warnings;
    GPtrArray *remarks; /* the first things that valgrind said, other than counts */
} Findings;

Findings *findings_new(void);
void findings_free(Findings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

void findings_trouble(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Keeps the first few that differ. */
void findings_warn(Findings *findings, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds to a counter of the whole run. Fails, with trouble, past a limit. */
bool findings_count(Findings *findings, const char *name, int64_t amount);
