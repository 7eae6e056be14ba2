/* The two sides of `check`, or the two ends of `bisect`, and the rows by which to judge them. */
#pragma once

#include "workflow/time_sides.h"

typedef struct {
    const RevisionRunner *runner;
    RevisionRun *sides[SIDE_COUNT];
    Results *removed;      /* a row for each benchmark that only the older side has */
    bool older_has_failed; /* in a benchmark that is not new */
    bool has_unsettled_server;
    GHashTable *unrepeatable; /* the benchmarks whose first runs are unlike later ones */
    CommitSource *accepted;   /* borrowed: see accepted_rises.h; or NULL */
    bool has_same_code;
    Timings *timings; /* NULL until the clock has been asked */
} RevisionPair;

void revision_pair_clear(RevisionPair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RevisionPair, revision_pair_clear)

/*
 * Once both sides have run: leaves the older one the rows of the benchmarks that both have, and
 * runs again those that seem to have changed. False after an error or an interrupt.
 */
bool revision_pair_confirm(RevisionPair *pair, GError **error);

/* After that. The pair fills in the request's first two fields. */
bool revision_pair_time(RevisionPair *pair, TimingRequest request, GError **error);

/* `profiles` may be NULL. */
Comparison *revision_pair_compare(const RevisionPair *pair, const ProfileSource *profiles,
                                  GError **error);
