/* What a finished bisection found: what each first bad commit changed, and the rows to keep. */
#pragma once

#include "analysis/trend/culprits.h"
#include "workflow/bisection.h"

typedef struct {
    Culprit culprit; /* borrows from the rest */
    const CommitSearch *search;
    BisectRange range; /* that was compared */
    Comparison *comparison;
    const Results *before, *after; /* that were compared */
    GString *note;
} BisectResult;

/* For a search that has a regression. Borrows from the bisection. `profiles` may be NULL. */
BisectResult *bisect_result_new(const Bisection *bisection, const CommitSearch *search,
                                const ProfileSource *profiles, GError **error);
void bisect_result_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BisectResult, bisect_result_free)

/*
 * For each of these BisectResults whose culprit is this commit or the next, and at the two ends for
 * each benchmark that the clock has found faster. Its profiles will not be kept.
 */
Results *bisect_rows_to_save(const Bisection *bisection, const GPtrArray *results, size_t index);
