/* Asks the clock about the benchmarks that two revisions have both counted. */
#pragma once

#include "workflow/revision_runner.h"

typedef struct {
    RevisionRun *const *sides;
    GHashTable *unrepeatable; /* the benchmarks whose first runs are unlike later ones; or NULL */
    bool wants_gains;         /* to be as sure of a speed-up as of a slowdown */
    bool wants_causes;        /* of slowdowns */
} TimingRequest;

/* NULL after an error or an interrupt. */
Timings *time_sides(const RevisionRunner *runner, TimingRequest request, GError **error);

/*
 * A hash of the files that a revision's timed benchmarks have used. With equal counts, an equal one
 * means an equal time. NULL if the time of one may depend on more.
 */
char *timing_digest_files(const RevisionRun *run);
