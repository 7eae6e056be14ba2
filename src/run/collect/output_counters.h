/* For --counter NAME=REGEX: counters read from the lines that a benchmark prints. */
#pragma once

#include "base/regex.h"
#include "model/settings.h"
#include "run/collect/run_data.h"
#include "run/process/process.h"

/* The checked `counter` settings. */
GPtrArray *counter_patterns_new(const Settings *settings, GError **error);

typedef struct OutputCounters OutputCounters;

OutputCounters *output_counters_new(const GPtrArray *patterns, RunData *data);
void output_counters_free(OutputCounters *counters);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputCounters, output_counters_free)

/* For STREAM_OUTPUT and STREAM_ERRORS. */
void output_counters_feed(OutputCounters *counters, Stream stream, Slice bytes);
void output_counters_finish(OutputCounters *counters);
