/* What each phase of one run cost. */
#pragma once

#include "model/rows/counters.h"
#include "model/rows/result.h"

typedef struct {
    Counts counts;
    Counters *counters; /* NULL until there is one */
} Tally;

typedef struct {
    char *path;       /* "outer/inner" */
    const char *name; /* the end of the path */
    Tally tally;      /* over all its calls */
    GPtrArray *children;
    bool is_function; /* of --function, so it may overlap the others */
} Phase;

/* One call of a phase. */
typedef struct {
    const Phase *phase;
    Tally tally;
} PhaseCall;

typedef struct {
    GHashTable *by_path;
    GPtrArray *renamed;   /* of Phase; these are no longer found by their paths */
    GPtrArray *outermost; /* of Phase, like all children in the order of their first calls */
    GPtrArray *calls;     /* of PhaseCall, in the order in which they began; NULL if not kept */
} PhaseTree;

PhaseTree *phase_tree_new(bool keeps_calls);
void phase_tree_free(PhaseTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PhaseTree, phase_tree_free)

/* Counts a call of `name` inside `parent`, which may be NULL. `*call` is NULL unless kept. */
Phase *phase_tree_call(PhaseTree *tree, Phase *parent, const char *name, PhaseCall **call);

/* Adds a row like `whole` for each phase, outer ones first. Metrics that it lacks, they lack. */
void phase_tree_add_rows(const PhaseTree *tree, const Result *whole, Results *rows);

/* Gives an outermost phase another name, or with NULL leaves it out. Its path is then "". */
void phase_tree_rename(PhaseTree *tree, Phase *phase, const char *name);

/* Sets all counts to 0. A phase that is not called again gets no row. */
void phase_tree_reset(PhaseTree *tree);

/* Adds up all that was measured, but keeps the higher peak. */
void tally_add(Tally *tally, const Counts *work);

/* Fails on overflow. */
bool tally_count(Tally *tally, const char *name, int64_t amount);

/* A row like `whole` for one phase or call, for g_free. */
Result *tally_row(const Tally *tally, const char *phase, const Result *whole);
