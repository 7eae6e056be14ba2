/* Makes, reads and frees a Comparison. compare.c and compare_samples.c fill it in. */
#include "analysis/results/compare.h"

#include "analysis/results/sample.h"

static void clear_change(void *change)
{
    g_clear_pointer(&((Change *)change)->causes, g_array_unref);
}

GArray *changes_new(void)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(Change));
    g_array_set_clear_func(changes, clear_change);
    return changes;
}

void outcome_clear(void *data)
{
    Outcome *outcome = data;
    g_array_unref(outcome->changes);
    g_free(outcome->notes);
}

const Change *outcome_main_change(const Outcome *outcome)
{
    const Change *best = NULL;
    for (size_t i = 0; i < outcome->changes->len; i++) {
        const Change *change = &g_array_index(outcome->changes, Change, i);
        if (change->is_significant && (!best || change_tells_more(change, best)))
            best = change;
    }
    return best;
}

bool outcome_has_rise(const Outcome *outcome, Verdict verdict)
{
    for (size_t i = 0; i < outcome->changes->len; i++) {
        const Change *change = &g_array_index(outcome->changes, Change, i);
        if (change->verdict == verdict && change->after > change->before)
            return true;
    }
    return false;
}

const Change *comparison_find_change(const Comparison *comparison, const char *benchmark,
                                     const char *phase, const char *metric)
{
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        if (strcmp(outcome->after->benchmark, benchmark) != 0 ||
            strcmp(outcome->after->phase, phase) != 0)
            continue;
        for (size_t j = 0; j < outcome->changes->len; j++)
            if (strcmp(g_array_index(outcome->changes, Change, j).metric, metric) == 0)
                return &g_array_index(outcome->changes, Change, j);
    }
    return NULL;
}

GPtrArray *comparison_main_outcomes(const Comparison *comparison)
{
    g_autoptr(GHashTable) best = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        const Outcome *rival = g_hash_table_lookup(best, outcome->after->benchmark);
        const Change *change = outcome_main_change(outcome);
        if (change && (!rival || change_tells_more(change, outcome_main_change(rival))))
            g_hash_table_insert(best, (void *)outcome->after->benchmark, outcome);
    }
    GPtrArray *picked = g_ptr_array_new();
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        if (g_hash_table_lookup(best, outcome->after->benchmark) == outcome)
            g_ptr_array_add(picked, outcome);
    }
    return picked;
}

Comparison *comparison_new_empty(void)
{
    Comparison *comparison = g_new0(Comparison, 1);
    comparison->outcomes = g_array_new(FALSE, FALSE, sizeof(Outcome));
    g_array_set_clear_func(comparison->outcomes, outcome_clear);
    comparison->missing = g_array_new(FALSE, FALSE, sizeof(Missing));
    comparison->totals = g_ptr_array_new_with_free_func(g_free);
    comparison->unchanged = g_hash_table_new(g_str_hash, g_str_equal);
    comparison->in_doubt = g_hash_table_new(g_str_hash, g_str_equal);
    comparison->setups = counters_new();
    comparison->own_work = results_new();
    comparison->one_sided = counters_new();
    comparison->strings = g_string_chunk_new(1024);
    return comparison;
}

Comparison *comparison_of_new_rows(const Results *rows)
{
    Comparison *comparison = comparison_new_empty();
    g_autoptr(GPtrArray) samples = samples_group(rows);
    for (Side side = 0; side < SIDE_COUNT; side++)
        comparison->growths[side] = g_ptr_array_new();
    for (size_t i = 0; i < samples->len; i++) {
        Status status = sample_status(samples->pdata[i]);
        Missing missing = {sample_first(samples->pdata[i]),
                           status == STATUS_OK ? SIDE_BEFORE : SIDE_AFTER,
                           status == STATUS_OK ? REASON_GAINED : status_names[status]};
        comparison->has_failure |= status != STATUS_OK;
        if (!*missing.row->phase)
            g_array_append_val(comparison->missing, missing);
    }
    return comparison;
}

void comparison_add_not_run(Comparison *comparison, const Results *rows)
{
    for (size_t i = 0; i < rows->len; i++) {
        const Result *row = rows->pdata[i];
        g_array_append_vals(comparison->missing, &(Missing){row, SIDE_AFTER, REASON_NOT_RUN}, 1);
        comparison->compared -= g_hash_table_remove(comparison->unchanged, row->benchmark) ? 1 : 0;
    }
}

void comparison_add_removed(Comparison *comparison, const Result *row)
{
    g_array_append_vals(comparison->missing, &(Missing){row, SIDE_AFTER, REASON_REMOVED}, 1);
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_array_unref(comparison->outcomes);
    g_array_unref(comparison->missing);
    g_ptr_array_unref(comparison->totals);
    g_hash_table_unref(comparison->unchanged);
    g_hash_table_unref(comparison->in_doubt);
    g_tree_unref(comparison->setups);
    g_ptr_array_unref(comparison->own_work);
    g_tree_unref(comparison->one_sided);
    for (Side side = 0; side < SIDE_COUNT; side++)
        g_ptr_array_unref(comparison->growths[side]);
    g_string_chunk_free(comparison->strings);
    g_free(comparison);
}
