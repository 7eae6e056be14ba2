/* Runs a benchmark again before it is accused of a regression, to measure its noise. */
#pragma once

#include "cli/gate.h"
#include "cli/runner.h"

/*
 * Returns the rows of more runs, for the benchmarks that rose and whose counts turn out to vary.
 * NULL after an error or an interrupt.
 */
Results *run_again_if_in_doubt(const Plan *plan, const Arguments *arguments, size_t jobs,
                               const Gate *gate, GateSide before, GateSide after, GError **error);
