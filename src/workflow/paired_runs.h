/* Runs one benchmark natively on both sides, in pairs, until the clock has its answer. */
#pragma once

#include "analysis/results/compare_clock.h"
#include "run/measure.h"

/* A benchmark or phase that both sides have counted. */
typedef struct {
    Timing timing;
    double claimed_cycles; /* by counts that the clock may clear, or NAN */
    bool is_marked, is_timed;
} TimedPart;

typedef struct {
    const char *name;
    Benchmark *sides[SIDE_COUNT]; /* from plan_remake */
    GArray *parts;                /* of TimedPart, outer ones first */
    Accusations accusations;      /* against any of them */
    bool needs_pairs, wants_gain;
    int64_t budget_us;
    const char *counted_output; /* the later side's hash, or "" if there is none to compare with */

    /* What the runs have shown. */
    char *fault; /* why it could not be timed, or NULL */
    bool has_other_output, is_cut_short;
    int64_t iterations; /* of a framework, to which all times are scaled; or 0 */
    int pair_count;     /* so far; atomic */
} PairedRuns;

void paired_runs_free(void *data);

/* May be called from any thread. */
void paired_runs_make(PairedRuns *runs, const RunContext *context);

#define REACHES_WORK_TREE                                                                          \
    "it reaches into the work tree, and only the engine can lead it to each side's own files"
