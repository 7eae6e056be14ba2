/*
 * Turns targets into benchmarks that are ready to run. Whatever is missing shows here, before any
 * run.
 */
#pragma once

#include "run/plan/benchmark.h"

typedef struct {
    GPtrArray *benchmarks; /* of Benchmark, in the order of their rows */
    GHashTable *answers;   /* from helper commands, so that each is asked once */
    GArray *spools;        /* of Descriptor */
    char *warning;         /* or NULL */
} Plan;

/* A diagnosis is one run under callgrind, for a profile that names PHP's functions. */
typedef enum { PLAN_ROWS, PLAN_DIAGNOSIS } PlanPurpose;

/* From an array of Target. */
Plan *plan_new(const GPtrArray *targets, PlanPurpose purpose, GError **error);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)
