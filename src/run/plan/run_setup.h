/* Finds what goes in a row's column `setup`. */
#pragma once

#include "run/plan/benchmark.h"

/* What is known before the benchmark runs. */
char *run_setup_before(const Benchmark *benchmark, const Target *target);

/* That, and what the run has shown. */
char *run_setup_after(const Benchmark *benchmark, const RunData *data, const char *http_statuses);

/* Adds what does not bear on the phases. */
char *run_setup_of_whole_run(const Benchmark *benchmark, const char *of_phases);
