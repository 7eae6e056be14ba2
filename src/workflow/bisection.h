/* Measures the commits of a range until each regression has the commits that matter. */
#pragma once

#include "workflow/commit_search.h"
#include "workflow/revision_runner.h"

typedef struct {
    const RevisionRunner *runner;
    const SearchRules *rules;
    GHashTable *names;   /* in a branch: from a benchmark to its CommitSearch.wanted; else NULL */
    GPtrArray *commits;  /* from GOOD to BAD */
    GPtrArray *searches; /* of CommitSearch */
    GHashTable *by_name;
    RevisionRun *good;        /* it stays built, so that each step can be timed beside it */
    GHashTable *unrepeatable; /* as in a RevisionPair */
    GPtrArray *timings;       /* all that the searches borrow, those of the two ends first */
    GHashTable *undoers;      /* from the place of a suspect to the ids of undoing_list_commits */
    size_t current;           /* the commit that is being measured */
    size_t tried_count;
    bool has_failure; /* at BAD */
    bool has_gap;     /* some benchmark that is not new could not be judged */
} Bisection;

/* The commits from `good_name` to `bad_name` along the first parent, with both. */
GPtrArray *bisection_list_commits(const char *tree, const char *good_name, const char *bad_name,
                                  GError **error);

/* Borrows the first two arguments, and refers to the others. NULL after an error or an interrupt.
 */
Bisection *bisection_run(const RevisionRunner *runner, const SearchRules *rules, GPtrArray *commits,
                         GHashTable *names, GError **error);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)

const Commit *bisection_commit(const Bisection *bisection, size_t index);

/* The commit's revision, for people. */
const char *bisection_name(const Bisection *bisection, size_t index);
