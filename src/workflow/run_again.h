/* Runs a benchmark again before it is accused of a regression, to measure its noise. */
#pragma once

#include "workflow/gate.h"
#include "workflow/runner.h"

/*
 * Returns the rows of more runs, for the benchmarks that rose and whose counts turn out to vary.
 * NULL after an error or an interrupt.
 */
Results *run_again_if_in_doubt(const Runner *runner, const Plan *plan, const Gate *gate,
                               const Results *before, const Results *after, GError **error);
