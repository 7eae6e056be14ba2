/* Makes the profiles that show where a benchmark has lost the time that only the clock saw. */
#pragma once

#include "workflow/paired_runs.h"
#include "workflow/revision_runner.h"

/* For the job's parts, which are those of `timings` from `first` on. */
bool time_causes_profile(const RevisionRunner *runner, RevisionRun *const sides[SIDE_COUNT],
                         PairedRuns *job, Timings *timings, size_t first, GError **error);
