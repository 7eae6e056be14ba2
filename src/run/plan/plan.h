/*
 * Turns targets into benchmarks that are ready to run. Wrong settings and missing tools show here,
 * before any run.
 */
#pragma once

#include "run/plan/benchmark.h"

/* A diagnosis is one run for a profile, by the engine or else by callgrind. */
typedef enum { PLAN_ROWS, PLAN_DIAGNOSIS } PlanPurpose;

typedef struct Plan {
    GPtrArray *benchmarks; /* of Benchmark, in the order of their rows */
    GHashTable *answers;   /* from helper commands, so that each is asked once */
    GHashTable *php_setups;
    GArray *spools;      /* of Descriptor */
    GPtrArray *warnings; /* each once */
    PlanPurpose purpose;
    GMutex lock; /* for plan_settle */
} Plan;

/* From an array of Target, which must outlive the plan. */
Plan *plan_new(const GPtrArray *targets, PlanPurpose purpose, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/*
 * For a benchmark that has a `plan`: looks for its program as things stand now, and returns a new
 * benchmark. May be called from any thread. Adds any warning to `messages`.
 */
Benchmark *plan_settle(const Benchmark *unsettled, GPtrArray *messages, GError **error);

/* A native run to set beside the counts, or a profile by the engine of where it waits or misses. */
typedef enum { REMAKE_PAIRED, REMAKE_WAITING, REMAKE_LOCKS, REMAKE_DATA } Remake;

/* Another benchmark for one of the plan's targets, with its program as things stand now. */
Benchmark *plan_remake(Plan *plan, const Target *target, Remake purpose, GError **error);
