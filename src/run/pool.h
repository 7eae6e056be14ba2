/* Runs a plan's benchmarks, several at once if asked, and reports them in the plan's order. */
#pragma once

#include "run/measure.h"
#include "run/plan/plan.h"

typedef struct {
    size_t done;
    size_t total;
    const char *running; /* the name of the oldest run that has not ended */
} Progress;

typedef struct {
    const GPtrArray *benchmarks;
    int64_t extra_runs; /* of each, with no warm-up or second run; 0 for its runs as planned */
} Round;

/* Both are called on the caller's thread. */
typedef struct {
    bool (*deliver)(Measurement *measurement, void *context, GError **error);
    void (*show_progress)(Progress progress, void *context);
    void *context;
} PoolObserver;

/* After an interrupt or an error, it ends the runs in progress and delivers the finished ones. */
bool pool_run(Round round, size_t thread_count, const RunContext *context,
              const PoolObserver *observer, GError **error);
