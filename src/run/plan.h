/* The benchmarks of one invocation. Whatever is missing shows here, before anything runs. */
#pragma once

#include "run/benchmark.h"

typedef struct {
    GPtrArray *benchmarks; /* of Benchmark, in the order of their rows */
    GHashTable *answers;   /* from helper commands, so that each is asked once */
    GHashTable *names;
    const Regex *filter;
    GArray *spools; /* of Descriptor */
} Plan;

/* Borrows `filter`, which may be NULL. */
Plan *plan_new(const Regex *filter);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Takes over `program`. */
bool plan_add(Plan *plan, const char *name, Program *program, const Settings *settings,
              GError **error);
