/* Judges each count of one benchmark or phase that is ok on both sides. compare.c finds the pairs.
 */
#pragma once

#include "analysis/results/compare.h"
#include "analysis/results/gate_rules.h"

typedef struct {
    Comparison *comparison;
    const CompareRules *rules;
    GHashTable *samples[SIDE_COUNT]; /* by sample_key */
    GHashTable *totals;              /* by metric */
    size_t value_count;
    bool has_unclear_batch;
    const Results *runs[SIDE_COUNT];
    GatePair pair;                                 /* of the samples that are being compared */
    bool has_other_output, varies_by_random_bytes; /* of the same */
} Comparer;

/* NULL if that side lacks it. */
const Results *comparer_find_sample(const Comparer *comparer, Side side, const char *benchmark,
                                    const char *phase);

/* Adds to the comparison's totals and, if a count changed, to its outcomes. */
bool compare_samples(Comparer *comparer, const Results *before, const Results *after,
                     GError **error);
