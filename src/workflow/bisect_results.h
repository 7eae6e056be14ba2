/* What a finished bisection found: the commits that matter, in the branches of its merges too. */
#pragma once

#include "analysis/trend/culprits.h"
#include "workflow/bisection.h"

typedef struct {
    Culprit culprit; /* borrows from the rest */
    const Bisection *bisection;
    const CommitSearch *search;
    const Rise *rise;
    BisectRange found, compared; /* they differ if the commit only takes a rise past the limit */
    Comparison *comparison;
    Change change;
    GString *note;
} BisectResult;

typedef struct {
    GPtrArray *results;  /* of BisectResult */
    GPtrArray *branches; /* of Bisection */
    size_t commit_count, tried_count;
} BisectResults;

/* Borrows from the bisection, and measures the branches. NULL after an error or an interrupt. */
BisectResults *bisect_results_new(const Bisection *bisection, GError **error);
void bisect_results_free(BisectResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BisectResults, bisect_results_free)
