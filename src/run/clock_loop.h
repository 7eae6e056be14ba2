/*
 * Finds out whether a program loops until some time has passed. Such a program reads the clock more
 * often when it runs faster, which it does without valgrind.
 */
#pragma once

#include "run/collect/run_data.h"
#include "run/measure.h"
#include "supervisor/protocol.h"

/*
 * After a run that was ok. Only a suspect runs again. If it loops so, `data`
 * gets that as its error.
 */
bool clock_loop_check(const Benchmark *benchmark, RunData *data, const ProcessEnd *end,
                      const RunContext *context, GError **error);
