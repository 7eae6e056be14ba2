/* One run of one benchmark. */
#pragma once

#include "model/profile.h"
#include "run/benchmark.h"

typedef struct {
    const Benchmark *benchmark;
    Profile *profile;    /* if the benchmark wants one, and the run was ok */
    Results *rows;       /* none if the run was interrupted */
    GPtrArray *messages; /* lines for the user; an indented one belongs to the one before */
} Measurement;

/* Shows a benchmark's output as it comes. May be called from any thread. */
typedef void OutputEcho(Slice bytes);

/* A benchmark that fails still gives a measurement. NULL means that benchcli could not go on. */
Measurement *measure(const Benchmark *benchmark, OutputEcho *echo, GError **error);
void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)
