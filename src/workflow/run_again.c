#include "workflow/run_again.h"

#include "analysis/results/sample.h"
#include "model/rows/setup.h"

/* Enough for the median and the range to mean something. */
enum { RUNS_FOR_NOISE = 5 };

typedef struct {
    const Result *first; /* its row from the runs as planned */
    Results *rows;
    size_t runs, runs_like_first;
    int64_t second_count;
    bool later_runs_agree, has_failed;
} Suspect;

static void suspect_free(void *suspect)
{
    g_ptr_array_unref(((Suspect *)suspect)->rows);
    g_free(suspect);
}

static bool take_run(Measurement *measurement, void *suspects, GError **error G_GNUC_UNUSED)
{
    Suspect *suspect = g_hash_table_lookup(suspects, measurement->benchmark);
    if (!measurement_is_ok(measurement)) {
        suspect->has_failed = true;
        return true;
    }
    int64_t count = sample_first(measurement->rows)->counts.instruction;
    if (suspect->runs++ == 0)
        suspect->second_count = count;
    suspect->later_runs_agree &= counts_are_nearly_equal(suspect->second_count, count);
    suspect->runs_like_first += counts_are_nearly_equal(suspect->first->counts.instruction, count);
    for (size_t i = 0; i < measurement->rows->len; i++)
        g_ptr_array_add(suspect->rows, result_copy(measurement->rows->pdata[i]));
    return true;
}

/* Those that have repeated runs already, and times, are left as they are. */
static GHashTable *find_suspects(const Plan *plan, const Comparison *comparison,
                                 const Results *rows)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = rows->len; i-- > 0;)
        g_hash_table_insert(firsts, (void *)((const Result *)rows->pdata[i])->benchmark,
                            rows->pdata[i]);
    GHashTable *suspects = g_hash_table_new_full(NULL, NULL, NULL, suspect_free);
    for (size_t i = 0; i < plan->benchmarks->len; i++) {
        Benchmark *benchmark = plan->benchmarks->pdata[i];
        const char *name = benchmark->blank_row->benchmark;
        if (!g_hash_table_contains(comparison->in_doubt, name) || !benchmark->tool->valgrind)
            continue;
        Suspect suspect = {g_hash_table_lookup(firsts, name), .later_runs_agree = true};
        if (benchmark->runs < (suspect.first->threads > 1 ? RUNS_FOR_NOISE : 2)) {
            suspect.rows = results_new();
            g_hash_table_insert(suspects, benchmark, g_memdup2(&suspect, sizeof suspect));
        }
    }
    return suspects;
}

static bool needs_more_runs(const Suspect *suspect)
{
    return !suspect->has_failed &&
           (suspect->runs == 0 || suspect->runs_like_first < suspect->runs ||
            suspect->first->threads > 1);
}

static GPtrArray *list_round(const Plan *plan, GHashTable *suspects)
{
    GPtrArray *benchmarks = g_ptr_array_new();
    for (size_t i = 0; i < plan->benchmarks->len; i++) {
        const Suspect *suspect = g_hash_table_lookup(suspects, plan->benchmarks->pdata[i]);
        if (suspect && needs_more_runs(suspect))
            g_ptr_array_add(benchmarks, plan->benchmarks->pdata[i]);
    }
    return benchmarks;
}

/* A first run that leaves files for the others differs from them, but that is no noise. */
static bool tells_of_noise(const Observer *observer, const Suspect *suspect)
{
    /* The gate needs the second run to know that random bytes move nothing. */
    if (!needs_more_runs(suspect))
        return setup_has(suspect->first->setup, SETUP_RANDOM);
    if (suspect->first->threads > 1 || !suspect->later_runs_agree)
        return true;
    g_autofree char *message = g_strdup_printf(
        "%s: its first run differs from later ones, which agree; if it leaves files behind, use "
        "--warmup 1 on both sides",
        suspect->first->benchmark);
    observer->message(message);
    return false;
}

Results *run_again_if_in_doubt(const Runner *runner, const Plan *plan, const Gate *gate,
                               const Results *before, const Results *after, GError **error)
{
    g_autoptr(Comparison) comparison = gate_judge_rows(gate, before, after, NULL, NULL, error);
    if (!comparison)
        return NULL;
    g_autoptr(GHashTable) suspects = find_suspects(plan, comparison, after);
    /* One more run is enough to see that a benchmark repeats. */
    static const int64_t rounds[] = {1, RUNS_FOR_NOISE - 2};
    for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++) {
        g_autoptr(GPtrArray) benchmarks = list_round(plan, suspects);
        if (benchmarks->len > 0 &&
            !runner_run_round(runner, (Round){benchmarks, rounds[i]}, take_run, suspects, error))
            return NULL;
    }
    Results *rows = results_new();
    for (size_t i = 0; i < plan->benchmarks->len; i++) {
        const Suspect *suspect = g_hash_table_lookup(suspects, plan->benchmarks->pdata[i]);
        for (size_t j = 0, count = suspect && tells_of_noise(runner->observer, suspect)
                                       ? suspect->rows->len
                                       : 0;
             j < count; j++)
            g_ptr_array_add(rows, result_copy(suspect->rows->pdata[j]));
    }
    return rows;
}
