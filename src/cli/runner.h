/* What the commands that measure share: their options, and a runner that prints. */
#pragma once

#include "cli/command.h"
#include "workflow/runner.h"

extern const Option measuring_options[];
extern const Option benchmark_options[];
extern const Option revision_options[], timing_options[];

/* It has one job, until runner_read_jobs. */
Runner runner_on_console(const Arguments *arguments);
