/* The commits that a history has rows of, and where another belongs among them. */
#pragma once

#include "model/rows/result.h"
#include "run/git/commits.h"

typedef struct MeasuredCommits MeasuredCommits;

/* Only rows with that label count as measured, unless it is NULL. */
MeasuredCommits *measured_commits_new(const char *label);
void measured_commits_free(MeasuredCommits *measured);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MeasuredCommits, measured_commits_free)

/* A ResultSink. */
bool measured_commits_add(const Result *row, void *measured, GError **error);

/* Even if none of them has counts. */
bool measured_commits_has_rows(const MeasuredCommits *measured, const char *revision);

/* The names of its benchmarks, in a list for g_list_free. */
GList *measured_commits_list(const MeasuredCommits *measured, const char *revision);

/* Either may be NULL, for any. A commit with no counts at all is not measured. */
bool measured_commits_has(const MeasuredCommits *measured, const char *revision,
                          const char *benchmark);

/*
 * The value of `position` for a batch of the commit that is measured at `now`: after its ancestors,
 * before its descendants, and as near to the commit's own time as that allows. It is "" if the
 * history has no descendant, unless the batch `is_of_past`.
 */
char *measured_commits_place(const MeasuredCommits *measured, const char *tree,
                             const Commit *commit, int64_t now, bool is_of_past, GError **error);
