#include "analysis/results/compare.h"

#include "analysis/results/compare_samples.h"
#include "analysis/results/growth.h"
#include "analysis/results/sample.h"
#include "analysis/results/setup_diff.h"
#include "model/rows/setup.h"

static bool is_good(const Comparer *comparer, Side side, const char *benchmark, const char *phase)
{
    const Results *sample = comparer_find_sample(comparer, side, benchmark, phase);
    return sample && sample_status(sample) == STATUS_OK;
}

/* Lists a sample that is absent from `side`, or failed there. */
static void note_missing(Comparer *comparer, const Result *row, Side side)
{
    const Results *sample = comparer_find_sample(comparer, side, row->benchmark, row->phase);
    if (sample && sample_status(sample) == STATUS_OK)
        return;
    Missing missing = {row, side,
                       sample               ? status_names[sample_status(sample)]
                       : side == SIDE_AFTER ? "lost"
                                            : REASON_GAINED};
    g_array_append_val(comparer->comparison->missing, missing);
    comparer->comparison->has_failure |= side == SIDE_AFTER && !*row->phase;
}

static bool whole_run_is_unusable(const Comparer *comparer, const char *benchmark)
{
    bool has_whole = comparer_find_sample(comparer, SIDE_BEFORE, benchmark, "") ||
                     comparer_find_sample(comparer, SIDE_AFTER, benchmark, "");
    return has_whole && !(is_good(comparer, SIDE_BEFORE, benchmark, "") &&
                          is_good(comparer, SIDE_AFTER, benchmark, ""));
}

static Results *make_own_work(Comparer *comparer, const Results *runs)
{
    Results *sample = g_ptr_array_new();
    Result row;
    for (size_t i = 0; i < runs->len && result_script_row(runs->pdata[i], &row); i++) {
        g_ptr_array_add(comparer->comparison->own_work, result_copy(&row));
        g_ptr_array_add(
            sample, comparer->comparison->own_work->pdata[comparer->comparison->own_work->len - 1]);
    }
    return sample;
}

/* A script's own work is listed only for what its run and its phases have not already shown. */
static bool compare_own_work(Comparer *comparer, const char *benchmark, size_t first_outcome,
                             GError **error)
{
    GArray *outcomes = comparer->comparison->outcomes;
    if (limits_are_loosened(comparer->rules->limits, benchmark) ||
        comparer_find_sample(comparer, SIDE_AFTER, benchmark, PHASE_OF_PHP_SCRIPT) ||
        (outcomes->len > first_outcome &&
         outcome_main_change(&g_array_index(outcomes, Outcome, first_outcome))))
        return true;
    g_autoptr(Results) before =
        make_own_work(comparer, comparer_find_sample(comparer, SIDE_BEFORE, benchmark, ""));
    g_autoptr(Results) after =
        make_own_work(comparer, comparer_find_sample(comparer, SIDE_AFTER, benchmark, ""));
    unsigned count = outcomes->len;
    if (before->len > 0 && after->len > 0 && !compare_samples(comparer, before, after, error))
        return false;
    if (outcomes->len > count && !outcome_main_change(&g_array_index(outcomes, Outcome, count)))
        g_array_set_size(outcomes, count);
    return true;
}

/* Another status means another page, however cheap. */
static bool fails_by_status(Comparer *comparer, const Result *row)
{
    const Results *before = comparer_find_sample(comparer, SIDE_BEFORE, row->benchmark, "");
    const Results *after = comparer_find_sample(comparer, SIDE_AFTER, row->benchmark, "");
    g_autofree char *change = before && after && setup_has(row->setup, SETUP_HTTP_STATUS)
                                  ? setup_status_change(sample_first(before), sample_first(after))
                                  : g_strdup("");
    Comparison *comparison = comparer->comparison;
    if (*change && !*row->phase) {
        Missing missing = {row, SIDE_AFTER, g_string_chunk_insert(comparison->strings, change)};
        g_array_append_val(comparison->missing, missing);
        comparison->has_failure = true;
    }
    return *change != '\0';
}

static bool visit(Comparer *comparer, const Result *row, GError **error)
{
    if (fails_by_status(comparer, row))
        return true;
    if (*row->phase && whole_run_is_unusable(comparer, row->benchmark))
        return true;
    if (!is_good(comparer, SIDE_BEFORE, row->benchmark, row->phase) ||
        !is_good(comparer, SIDE_AFTER, row->benchmark, row->phase)) {
        note_missing(comparer, row, SIDE_AFTER);
        note_missing(comparer, row, SIDE_BEFORE);
        return true;
    }
    size_t first_outcome = comparer->comparison->outcomes->len;
    if (!compare_samples(
            comparer, comparer_find_sample(comparer, SIDE_BEFORE, row->benchmark, row->phase),
            comparer_find_sample(comparer, SIDE_AFTER, row->benchmark, row->phase), error))
        return false;
    return *row->phase || compare_own_work(comparer, row->benchmark, first_outcome, error);
}

static bool visit_all(Comparer *comparer, GPtrArray *const samples[SIDE_COUNT], GError **error)
{
    size_t shared = 0;
    for (Side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < samples[side]->len; i++) {
            const Result *row = sample_first(samples[side]->pdata[i]);
            bool is_seen = side == SIDE_AFTER &&
                           comparer_find_sample(comparer, SIDE_BEFORE, row->benchmark, row->phase);
            shared += is_seen;
            if (!is_seen && !visit(comparer, row, error))
                return false;
        }
    }
    if (shared == 0)
        return error_set(error,
                         "the two sides have no benchmark in common: one has \"%s\", the other "
                         "\"%s\"; --name gives a run the name that you want",
                         sample_first(samples[SIDE_BEFORE]->pdata[0])->benchmark,
                         sample_first(samples[SIDE_AFTER]->pdata[0])->benchmark);
    if (comparer->comparison->compared > 0 && comparer->value_count == 0)
        return error_set(error, "no count was measured on both sides");
    if (comparer->value_count == 0)
        return true;
    return limits_check_used(comparer->rules->limits, error);
}

static GHashTable *index_samples(const GPtrArray *samples)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < samples->len; i++) {
        const Result *row = sample_first(samples->pdata[i]);
        g_hash_table_insert(index, sample_key(row->benchmark, row->phase), samples->pdata[i]);
    }
    return index;
}

static size_t count_risen(const Comparison *comparison, Verdict verdict)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        if (outcome_has_rise(outcome, verdict))
            g_hash_table_add(names, (void *)outcome->after->benchmark);
    }
    return g_hash_table_size(names);
}

static int compare_outcomes(const void *left, const void *right)
{
    const Outcome *a = left;
    const Outcome *b = right;
    int order = change_compare_worst_first(a->changes->data, b->changes->data);
    if (order == 0)
        order = strcmp(a->after->benchmark, b->after->benchmark);
    return order != 0 ? order : strcmp(a->after->phase, b->after->phase);
}

static void finish(Comparison *comparison)
{
    g_array_sort(comparison->outcomes, compare_outcomes);
    comparison->regressed = count_risen(comparison, VERDICT_REGRESSION);
    comparison->accepted = count_risen(comparison, VERDICT_ACCEPTED);
    comparison->risen_with_setup = count_risen(comparison, VERDICT_SETUP);
    comparison->risen_with_noise = g_hash_table_size(comparison->in_doubt) - comparison->regressed;
}

Comparison *comparison_new(const Results *before, const Results *after, const CompareRules *rules,
                           GError **error)
{
    g_assert(before->len > 0 && after->len > 0);
    g_autoptr(Comparison) comparison = comparison_new_empty();
    g_autoptr(GPtrArray) old_samples = samples_group(before);
    g_autoptr(GPtrArray) new_samples = samples_group(after);
    comparison->growths[SIDE_BEFORE] = growths_find(old_samples);
    comparison->growths[SIDE_AFTER] = growths_find(new_samples);
    g_autoptr(GHashTable) old_index = index_samples(old_samples);
    g_autoptr(GHashTable) new_index = index_samples(new_samples);
    g_autoptr(GHashTable) totals = g_hash_table_new(g_str_hash, g_str_equal);
    Comparer comparer = {comparison, rules, {old_index, new_index}, .totals = totals};
    if (!visit_all(&comparer, (GPtrArray *[]){old_samples, new_samples}, error))
        return NULL;
    finish(comparison);
    return g_steal_pointer(&comparison);
}
