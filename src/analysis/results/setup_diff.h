/* Compares the setups of two rows, and says how much their difference can explain. */
#pragma once

#include "model/rows/result.h"

/* Each gives a phrase such as "runtime php-8.2.1 -> php-8.3.0", or "" if there is no difference. */

/* The tool, its options and the cache geometry: counts from two of these cannot be compared. */
char *setup_conflicts(const Result *before, const Result *after);

/* Those, and all else that can change counts with no change of code. */
char *setup_changes(const Result *before, const Result *after);

/* The host and the benchmark's output. */
char *setup_remarks(const Result *before, const Result *after);

/* All of the above. */
char *setup_notes(const Result *before, const Result *after);

/* "HTTP status 200 -> 404", if the rows are of requests whose statuses differ; or "". */
char *setup_status_change(const Result *before, const Result *after);

/* Any difference does, but that of a checkout, whose rows fill the gaps in a history. */
bool setup_starts_series(const Result *before, const Result *after);

typedef struct {
    bool is_other;           /* in a way that can explain any change */
    double percent_of_paths; /* the rise that other paths can explain; 0 if they are the same */
    bool has_other_probe;    /* or environment; see setup_allow_for_probe */
    bool is_of_phase;
} SetupEffect;

SetupEffect setup_effect(const Result *before, const Result *after);

/*
 * Cachegrind runs a benchmark with the probe loaded, and the engine without. That moves libraries,
 * stack and heap, and so the counts. This raises a limit to what that can explain.
 */
Limit setup_allow_for_probe(Limit limit, MetricId id, SetupEffect effect);

/* True if both rows are of one commit, with no uncommitted change. */
bool revisions_are_same_code(const char *before, const char *after);
