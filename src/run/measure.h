/* Makes one run of one benchmark, and turns it into rows. */
#pragma once

#include "model/profile/profile.h"
#include "run/collect/phase_tree.h"
#include "run/plan/benchmark.h"
#include "run/process/interrupt.h"

typedef struct {
    const Benchmark *benchmark;
    Benchmark *settled; /* what really ran, if `benchmark` had to be settled; or NULL */
    Profile *profile;   /* if the benchmark wants one, and the run was ok */
    Results *rows;      /* the whole run and then its phases; none if it was interrupted */
    PhaseTree *phases;
    bool talks_to_server; /* as far as the tool can tell */
    bool reaches_work_tree, had_compiled_files, has_several_threads;
    char *used_files;    /* their digest, for a run under the engine in a checkout; or NULL */
    int64_t idle_us;     /* as in ObservedTimes */
    int64_t spent_us;    /* with its prepare step */
    char *fault;         /* why the run is not ok, or NULL */
    GPtrArray *messages; /* lines for the user; an indented one belongs to the one before */
} Measurement;

/* Shows a benchmark's output as it comes. May be called from any thread. */
typedef void OutputEcho(Slice bytes);

/* What all the runs of a plan share. */
typedef struct {
    OutputEcho *echo;
    Interrupt *interrupt;
} RunContext;

/* A benchmark that fails still gives a measurement. NULL means that benchcli could not go on. */
Measurement *measure(const Benchmark *benchmark, const RunContext *context, GError **error);

/* One with no rows yet. */
Measurement *measurement_new(const Benchmark *benchmark);
void measurement_free(Measurement *measurement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Measurement, measurement_free)

bool measurement_is_ok(const Measurement *measurement);

/* Makes the benchmark's second run, if it has one, and takes its profile. */
bool measurement_add_second_run(Measurement *measurement, const RunContext *context,
                                GError **error);
