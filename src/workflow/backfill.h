/* Measures the commits of a range that a history lacks. */
#pragma once

#include "run/git/measured_commits.h"
#include "workflow/revision_runner.h"

typedef struct {
    const GPtrArray *commits; /* oldest first */
    size_t every;             /* only every Nth, and the last */
    const MeasuredCommits *measured;
    /* Called for each commit that gets rows, as soon as it is measured. */
    bool (*save)(const Commit *commit, const Results *rows, void *context, GError **error);
    void *context;
} BackfillRequest;

typedef struct {
    size_t saved_count, known_count, unbuilt_count; /* of commits */
    bool has_failure;
} BackfillTotals;

/* False after an error or an interrupt. */
bool backfill_run(const RevisionRunner *runner, const BackfillRequest *request,
                  BackfillTotals *totals, GError **error);
