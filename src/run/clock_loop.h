/*
 * Finds out whether a program loops until some time has passed. Such a program reads the clock more
 * often when it runs faster, which it does without valgrind.
 */
#pragma once

#include "run/collect/run_data.h"
#include "run/measure.h"

/*
 * After a run that was ok and took `elapsed_us`. Only a suspect runs again. If it loops so, `data`
 * gets that as its error.
 */
bool clock_loop_check(const Benchmark *benchmark, RunData *data, int64_t elapsed_us,
                      const RunContext *context, GError **error);
