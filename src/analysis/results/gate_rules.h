/*
 * Decides what a change of one count means, for `compare` and `trend` alike. A limit that the user
 * has set holds as written. A default one also asks what the change costs, and allows for noise.
 */
#pragma once

#include "analysis/results/setup_diff.h"
#include "model/rows/verdict.h"

/* A server compiles a page once, so of a run of requests only a warm one tells what it costs. */
typedef enum { REQUESTS_NONE, REQUESTS_WITH_COLD, REQUESTS_WARM } RequestPart;

RequestPart gate_find_request_part(const Result *row);

/* Two measurements of one benchmark or phase. */
typedef struct {
    Counts before, after;
    Counts whole_before, whole_after; /* of the whole run, for a phase; otherwise unmeasured */
    bool is_own_work;
    bool is_part_of_run;  /* a phase, or a benchmark of a framework */
    bool is_interpreted;  /* so its code lies among its data */
    double noise_percent; /* by which the counts may differ with no change */
    bool is_noise_assumed;
    bool has_racing_threads, has_other_host;
    double time_noise_percent; /* the same for real times */
    SetupEffect setup;
    RequestPart request_part;
} GatePair;

/* Fills in all that follows from the two rows, but their counts and noise. */
void gate_pair_describe(GatePair *pair, const Result *before, const Result *after);

/* What sleeping threads or random bytes can add or take away, where repeated runs have not shown
 * how much. */
enum { ASSUMED_NOISE_PERCENT = 6, LEAST_THREAD_NOISE_PERCENT = 3 };

/* These cost no time of the processor, or none that it is known to have. */
bool gate_is_beyond_cycles(MetricId id);

/* What a rise in any other headline count adds to the instructions, or else to the cycles. */
double gate_cost_of(MetricId id, double rise);

/* `id` is METRIC_COUNT for a counter. VERDICT_HELPED is for any fall. */
Verdict gate_judge(const GatePair *pair, MetricId id, Limit limit, int64_t before, int64_t after);

/* True for a regression or a change of setup, and for a fall whose undoing would be one. */
bool gate_is_significant(const GatePair *pair, MetricId id, Limit limit, int64_t before,
                         int64_t after);
