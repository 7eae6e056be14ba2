/* The rows that `bisect -o` keeps, without their profiles. */
#pragma once

#include "workflow/bisect_results.h"

typedef bool CommitRowsSink(const Commit *commit, const Results *rows, void *context,
                            GError **error);

/*
 * Passes on those of the commit before each culprit, and then its own. So too for the two ends, of
 * each benchmark that the clock has found faster.
 */
bool bisect_rows_list(const Bisection *bisection, const BisectResults *found, CommitRowsSink *sink,
                      void *context, GError **error);
