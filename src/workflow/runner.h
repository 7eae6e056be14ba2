/* Picks the benchmarks to run, and runs them with messages and progress. */
#pragma once

#include "run/plan/shard.h"
#include "run/pool.h"
#include "workflow/observer.h"

typedef struct {
    const Observer *observer;
    Interrupt *interrupt;
    int64_t jobs;
    bool shows_output; /* of builds and benchmarks, in place of progress */
} Runner;

bool runner_read_jobs(Runner *runner, const Settings *settings, GError **error);

/* Adds the targets that the filter and the shard keep. False if the filter keeps none. */
bool runner_select(const GPtrArray *targets, const Regex *filter, Shard shard, GPtrArray *selected);

#define NO_NAME_MATCHES "no benchmark's name matches --filter; see benchcli run --list"

typedef bool MeasurementSink(Measurement *measurement, void *context, GError **error);

/* Tells each measurement's messages, and hands it on. False after an error or an interrupt. */
bool runner_run(const Runner *runner, const Plan *plan, MeasurementSink *sink, void *context,
                GError **error);

/* Tells only progress. The caller has called interrupt_watch. */
bool runner_run_round(const Runner *runner, Round round, MeasurementSink *sink, void *context,
                      GError **error);
