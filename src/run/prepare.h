/* Runs a suite's `prepare` command, which is not measured, before a run. */
#pragma once

#include "run/measure.h"

typedef enum { PREPARE_READY, PREPARE_NO_RUN, PREPARE_ERROR } PrepareOutcome;

/* If the step fails, the measurement gets a failed row and the reason. */
PrepareOutcome prepare_run(Measurement *measurement, const RunContext *context, GError **error);
