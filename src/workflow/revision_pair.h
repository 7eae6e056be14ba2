/* The two sides of `check`, or the two ends of `bisect`, and the rows by which to judge them. */
#pragma once

#include "workflow/revision_runner.h"

typedef struct {
    const RevisionRunner *runner;
    RevisionRun *sides[SIDE_COUNT];
    Results *removed;      /* a row for each benchmark that only the older side has */
    bool older_has_failed; /* in a benchmark that is not new */
    bool has_unsettled_server;
} RevisionPair;

void revision_pair_clear(RevisionPair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RevisionPair, revision_pair_clear)

/*
 * Once both sides have run: leaves the older one the rows of the benchmarks that both have, and
 * runs again those that seem to have changed. False after an error or an interrupt.
 */
bool revision_pair_confirm(RevisionPair *pair, GError **error);

/* `profiles` may be NULL. */
Comparison *revision_pair_compare(const RevisionPair *pair, const ProfileSource *profiles,
                                  GError **error);
