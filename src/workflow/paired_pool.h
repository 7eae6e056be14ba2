/* Times the benchmarks of a suite, several at once if asked, and shows the progress. */
#pragma once

#include "workflow/paired_runs.h"
#include "workflow/runner.h"

/* For an array of PairedRuns. False after an error or an interrupt. */
bool paired_pool_run(const Runner *runner, const GPtrArray *jobs, GError **error);
