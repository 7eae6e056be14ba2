/* What the commands that measure share: the options of a benchmark, and running a plan with
 * progress. */
#pragma once

#include "cli/command.h"
#include "run/plan/shard.h"
#include "run/pool.h"

extern const Option measuring_options[];
extern const Option benchmark_options[];

bool runner_read_jobs(const Settings *settings, int64_t *jobs, GError **error);

/* Adds the targets that the filter and the shard keep. False if the filter keeps none. */
bool runner_select(const GPtrArray *targets, const Regex *filter, Shard shard, GPtrArray *selected);

#define NO_NAME_MATCHES "no benchmark's name matches --filter; see benchcli run --list"

typedef bool MeasurementSink(Measurement *measurement, void *context, GError **error);

/* Prints each measurement's messages, and hands it on. False after an error or an interrupt. */
bool runner_run(const Plan *plan, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                void *context, GError **error);

/* Prints no messages. The caller has called interrupt_watch. */
bool runner_run_round(Round round, const Arguments *arguments, size_t jobs, MeasurementSink *sink,
                      void *context, GError **error);
