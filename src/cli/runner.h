/* What `run` and `profile` share: the options of a benchmark, and running a plan with progress. */
#pragma once

#include "cli/command.h"
#include "run/pool.h"

extern const Option benchmark_options[];

typedef bool MeasurementSink(Measurement *measurement, void *context, GError **error);

/* Prints each measurement's messages, and hands it on. False after an error or an interrupt. */
bool runner_run(const Plan *plan, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                void *context, GError **error);

/* For more runs of a plan that runner_run has run. */
bool runner_run_round(Round round, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                      void *context, GError **error);
