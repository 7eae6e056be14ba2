/* The limits, filter and former names by which rows are judged, from the options and the suite. */
#pragma once

#include "analysis/results/compare.h"
#include "analysis/results/limits.h"
#include "model/rows/former_names.h"

typedef struct {
    const Settings *settings;
    Limits *limits;
    FormerNames *former_names;
    Regex *filter;         /* or NULL */
    CommitSource *commits; /* of a history, or NULL */
    char *suite;           /* the file that limits were taken from, or NULL */
} Gate;

Gate *gate_new(const Settings *settings, GError **error);
/* Also takes those of the suite file that goes with the file `results`, if there is one. */
Gate *gate_new_with_suite(const Settings *settings, const char *results, GError **error);
void gate_free(Gate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, gate_free)

/* Takes the limits and former names of an array of Target. */
bool gate_add_targets(const Gate *gate, const GPtrArray *targets, GError **error);

/* As input_read_history, with each benchmark under its present name. */
bool gate_read_history(const Gate *gate, const char *path, ResultSink *sink, void *context,
                       GError **error);

/* The rules by which it judges, with no profiles and no times. */
CompareRules gate_rules(const Gate *gate);

/* `profiles` and `timings` may be NULL. */
Comparison *gate_judge_rows(const Gate *gate, const Results *before, const Results *after,
                            const ProfileSource *profiles, const Timings *timings, GError **error);
