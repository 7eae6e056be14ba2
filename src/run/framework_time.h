/* Narrows the times of a native run down to what its framework has timed. */
#pragma once

#include "run/collect/phase_tree.h"
#include "run/collect/run_data.h"
#include "run/plan/benchmark.h"

/* The count `calls` gets the iterations, if the framework tells them. Fails the run if it cannot.
 */
void framework_time_apply(const Benchmark *benchmark, const char *output, PhaseTree *phases,
                          RunData *data);
