#include "analysis/results/compare_samples.h"

#include "analysis/results/compare_clock.h"
#include "analysis/results/excuses.h"
#include "analysis/results/sample.h"
#include "analysis/results/setup_diff.h"
#include "model/rows/setup.h"

#include <math.h>

static Total *find_total(Comparer *comparer, const char *metric, bool is_minor)
{
    Total *total = g_hash_table_lookup(comparer->totals, metric);
    if (!total) {
        total = g_new(Total, 1);
        *total = (Total){.metric = metric, .is_minor = is_minor};
        g_ptr_array_add(comparer->comparison->totals, total);
        g_hash_table_insert(comparer->totals, (void *)metric, total);
    }
    return total;
}

static void add_to_total(Total *total, const Change *change, bool overlaps)
{
    int64_t before = change->before;
    int64_t after = change->after;
    if (overlaps || total->before == NO_NUMBER ||
        __builtin_add_overflow(total->before, before, &total->before) ||
        __builtin_add_overflow(total->after, after, &total->after))
        total->before = total->after = NO_NUMBER;
    total->helped += after < before && change->verdict != VERDICT_CHANGED_OUTPUT;
    total->hurt += after > before;
    if (before > 0 && after > 0) {
        total->log_ratio_sum += log((double)after / (double)before);
        total->ratio_count++;
    }
}

static bool is_noise(Comparer *comparer, MetricId id, Limit limit, Spread before, Spread after)
{
    if (metric_is_time(id) && comparer->rules->has_same_code)
        return true;
    if (!metric_is_time(id) || !limit.is_default)
        return after.low <= before.high && before.low <= after.high;
    if (clock_tells_apart(comparer->runs[SIDE_BEFORE], comparer->runs[SIDE_AFTER], id))
        return false;
    comparer->comparison->has_unclear_time |=
        !comparer->rules->timings &&
        gate_judge(&comparer->pair, id, limit, before.median, after.median) == VERDICT_REGRESSION;
    return true;
}

static Change judge(Comparer *comparer, const char *name, Limit limit, Spread before, Spread after)
{
    const GatePair *pair = &comparer->pair;
    static const Limit worth_showing = {.enabled = true, .percent = 1};
    MetricId id = metric_find(name);
    Change change = {name, before.median, after.median, .verdict = VERDICT_NOISE,
                     .has_own_limit = limit.enabled && !limit.is_default};
    if (is_noise(comparer, id, limit, before, after))
        return change;
    change.verdict = gate_judge(pair, id, limit, before.median, after.median);
    if (limit.enabled)
        change.is_significant = gate_is_significant(pair, id, limit, before.median, after.median);
    else if (id == METRIC_COUNT || !metrics[id].formula)
        change.is_significant = limit_is_passed(worth_showing, MIN(before.median, after.median),
                                                MAX(before.median, after.median));
    return change;
}

/* Times and counters vary between repeated runs, but separate batches could hide a regression. */
static bool is_unclear(const Result *row, Spread spread, Limit limit)
{
    return row->time_lacks_seconds && limit_is_passed(limit, spread.low, spread.high);
}

static void compare_value(Comparer *comparer, Outcome *outcome, const char *name, bool is_count,
                          Spread before, Spread after)
{
    Comparison *comparison = comparer->comparison;
    if (before.median == NO_NUMBER && after.median == NO_NUMBER)
        return;
    Limit limit = limits_find(comparer->rules->limits, outcome->after->benchmark, name);
    if (comparer->pair.is_own_work && limit.enabled)
        limit = metrics[metric_find(name)].limit;
    comparer->has_unclear_batch |=
        is_unclear(outcome->before, before, limit) || is_unclear(outcome->after, after, limit);
    if (before.median == NO_NUMBER || after.median == NO_NUMBER) {
        counters_add(comparison->one_sided, name, 1);
        return;
    }
    Change change = judge(comparer, g_string_chunk_insert_const(comparison->strings, name), limit,
                          before, after);
    change.is_minor = is_count && !limit.enabled;
    if (change.verdict == VERDICT_HELPED && comparer->has_other_output)
        change.verdict = VERDICT_CHANGED_OUTPUT;
    comparer->value_count++;
    if (!*outcome->after->phase)
        add_to_total(find_total(comparer, change.metric, change.is_minor), &change,
                     outcome->before->repeats_parent || outcome->after->repeats_parent);
    if (change.before != change.after)
        g_array_append_val(outcome->changes, change);
}

/* A driver may print "1 cycles" on one side and "1.5 cycles" on the other. */
static void match_units(GTree *counters, GTree *other)
{
    for (GTreeNode *node = g_tree_node_first(other); node; node = g_tree_node_next(node)) {
        const char *scaled_name = g_tree_node_key(node);
        if (!g_str_has_suffix(scaled_name, COUNTER_THOUSANDTHS))
            continue;
        g_autofree char *name =
            g_strndup(scaled_name, strlen(scaled_name) - strlen(COUNTER_THOUSANDTHS));
        const Spread *whole = g_tree_lookup(counters, name);
        const Spread *scaled = g_tree_lookup(counters, scaled_name);
        int64_t sum = 0;
        if (!whole || __builtin_mul_overflow(whole->median, 1000, &sum) ||
            __builtin_add_overflow(sum, scaled ? scaled->median : 0, &sum))
            continue;
        g_tree_insert(counters, g_strdup(scaled_name),
                      g_memdup2(&(Spread){sum, sum, sum}, sizeof(Spread)));
        g_tree_remove(counters, name);
    }
}

static void compare_counters(Comparer *comparer, Outcome *outcome, const Results *before,
                             const Results *after)
{
    g_autoptr(GTree) old = sample_counters(before);
    g_autoptr(GTree) new = sample_counters(after);
    if (strcmp(outcome->after->tool, TOOL_SHADER_DB) == 0) {
        match_units(old, new);
        match_units(new, old);
        match_units(old, new);
    }
    int64_t unlisted = result_omits_zero_counters(outcome->after) ? 0 : NO_NUMBER;
    Spread absent = {unlisted, unlisted, unlisted};
    for (GTreeNode *node = g_tree_node_first(new); node; node = g_tree_node_next(node)) {
        const Spread *earlier = g_tree_lookup(old, g_tree_node_key(node));
        compare_value(comparer, outcome, g_tree_node_key(node), false, earlier ? *earlier : absent,
                      *(const Spread *)g_tree_node_value(node));
    }
    for (GTreeNode *node = g_tree_node_first(old); node; node = g_tree_node_next(node))
        if (!g_tree_lookup(new, g_tree_node_key(node)))
            compare_value(comparer, outcome, g_tree_node_key(node), false,
                          *(const Spread *)g_tree_node_value(node), absent);
}

const Results *comparer_find_sample(const Comparer *comparer, Side side, const char *benchmark,
                                    const char *phase)
{
    g_autofree char *key = sample_key(benchmark, phase);
    return g_hash_table_lookup(comparer->samples[side], key);
}

static void explain(const Comparer *comparer, Outcome *outcome)
{
    const Results *before =
        comparer_find_sample(comparer, SIDE_BEFORE, outcome->after->benchmark, "");
    const Results *after =
        comparer_find_sample(comparer, SIDE_AFTER, outcome->after->benchmark, "");
    for (size_t i = 0; before && after && i < outcome->changes->len; i++) {
        Change *change = &g_array_index(outcome->changes, Change, i);
        CauseQuery query = {{sample_first(before)->profile, sample_first(after)->profile},
                            change->metric,
                            number_difference(change->before, change->after),
                            outcome->after->phase};
        if (change->verdict == VERDICT_REGRESSION || change->verdict == VERDICT_ACCEPTED)
            change->causes = metric_find(change->metric) == METRIC_time_us
                                 ? clock_find_causes(comparer, outcome, query)
                                 : causes_find(comparer->rules->profiles, query);
    }
}

/* Batches look like repeated runs once a spreadsheet has cut their times short. */
static bool check_one_batch(const Results *sample, GError **error)
{
    const Result *first = sample_first(sample);
    for (size_t i = 1; i < sample->len; i++) {
        const Result *row = sample->pdata[i];
        if (strcmp(row->label, first->label) != 0 || strcmp(row->revision, first->revision) != 0 ||
            strcmp(row->tool, first->tool) != 0 || strcmp(row->caches, first->caches) != 0)
            return sample_set_mixed(first->benchmark, error);
    }
    return sample_check_seconds(sample, error);
}

/* The range of a few runs shows only a part of the noise. */
static void estimate_noise(Comparer *comparer, const Results *before, const Results *after)
{
    enum { FEWEST_RUNS = 3, RANGES = 3 };
    GatePair *pair = &comparer->pair;
    double range = 0;
    bool has_sleeps = false;
    bool took_random = false;
    const Results *const sides[] = {before, after};
    for (const Results *const *side = sides; side < sides + G_N_ELEMENTS(sides); side++) {
        range = fmax(range, spread_percent(sample_spread(*side, METRIC_instruction)));
        range = fmax(range, spread_percent(sample_spread(*side, METRIC_estimated_cycles)));
        for (size_t i = 0; i < (*side)->len; i++) {
            const Result *row = (*side)->pdata[i];
            has_sleeps |= result_has_racing_threads(row);
            took_random |= setup_has(row->setup, SETUP_RANDOM);
        }
    }
    size_t most_runs = MAX(before->len, after->len);
    comparer->varies_by_random_bytes = took_random && (most_runs == 1 || range > REPEATING_PERCENT);
    pair->has_racing_threads = has_sleeps;
    pair->is_noise_assumed =
        (has_sleeps || comparer->varies_by_random_bytes) && most_runs < FEWEST_RUNS;
    pair->noise_percent = fmin(RANGES * range, ASSUMED_NOISE_PERCENT);
    /* A single run has no range of its own for the other side's to overlap. */
    if (MIN(before->len, after->len) == 1)
        pair->noise_percent = fmax(pair->noise_percent, 2 * range);
    if (has_sleeps)
        pair->noise_percent = fmax(pair->noise_percent, LEAST_THREAD_NOISE_PERCENT);
    if (pair->is_noise_assumed)
        pair->noise_percent = fmax(pair->noise_percent, ASSUMED_NOISE_PERCENT);
}

/* Output that differs among one side's own runs, as a time does, says nothing. */
static bool has_other_output(const Results *before, const Results *after)
{
    const char *old = sample_output_hash(before);
    const char *new = sample_output_hash(after);
    return *old && *new &&strcmp(old, new) != 0;
}

static Counts whole_run_counts(const Comparer *comparer, Side side, const Result *row)
{
    const Results *whole =
        *row->phase ? comparer_find_sample(comparer, side, row->benchmark, "") : NULL;
    return whole ? sample_medians(whole) : counts_unmeasured();
}

static GatePair make_pair(const Comparer *comparer, const Results *before, const Results *after)
{
    const Result *row = sample_first(after);
    GatePair pair = {sample_medians(before), sample_medians(after),
                     whole_run_counts(comparer, SIDE_BEFORE, row),
                     .whole_after = whole_run_counts(comparer, SIDE_AFTER, row)};
    gate_pair_describe(&pair, sample_first(before), row);
    if (comparer->rules->ignores_setup) {
        pair.has_other_host = false;
        pair.setup =
            (SetupEffect){.has_other_probe = pair.setup.has_other_probe, pair.setup.is_of_phase};
    }
    return pair;
}

static void note_setup(const Comparer *comparer, const Outcome *outcome)
{
    if (*outcome->after->phase)
        return;
    g_autofree char *changes = setup_changes(outcome->before, outcome->after);
    if (*changes)
        counters_add(comparer->comparison->setups, changes, 1);
}

/* Without time_us, waiting cannot be told from a busy machine. */
static bool has_only_wall_risen(const GatePair *pair)
{
    static const Limit notable = {.enabled = true, .percent = 20, .amount = 1000};
    return (pair->before.time_us == NO_NUMBER || pair->after.time_us == NO_NUMBER) &&
           pair->before.wall_us != NO_NUMBER && pair->after.wall_us != NO_NUMBER &&
           limit_is_passed(notable, pair->before.wall_us, pair->after.wall_us);
}

bool compare_samples(Comparer *comparer, const Results *before, const Results *after,
                     GError **error)
{
    Outcome outcome = {.before = sample_first(before), .after = sample_first(after)};
    g_autofree char *conflicts = setup_conflicts(outcome.before, outcome.after);
    if (*conflicts && !comparer->rules->ignores_setup)
        return error_set(error,
                         "the counts of %s are not comparable: %s; measure both sides alike, "
                         "or use --ignore-setup",
                         outcome.after->benchmark, conflicts);
    if (!check_one_batch(before, error) || !check_one_batch(after, error))
        return false;
    comparer->runs[SIDE_BEFORE] = before;
    comparer->runs[SIDE_AFTER] = after;
    comparer->pair = make_pair(comparer, before, after);
    estimate_noise(comparer, before, after);
    comparer->has_other_output = has_other_output(before, after);
    note_setup(comparer, &outcome);
    outcome.notes = setup_notes(outcome.before, outcome.after);
    outcome.changes = changes_new();
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        compare_value(comparer, &outcome, metrics[id].name,
                      metrics[id].kind == METRIC_KIND_COUNT && !metrics[id].limit.enabled,
                      sample_spread(before, id), sample_spread(after, id));
    compare_counters(comparer, &outcome, before, after);
    clock_judge(comparer, &outcome);
    excuses_apply(comparer, &outcome);
    comparer->comparison->has_unjudged_wait |=
        !outcome.timing && has_only_wall_risen(&comparer->pair);
    if (comparer->has_unclear_batch) {
        outcome_clear(&outcome);
        return sample_set_cut_time(sample_first(after)->benchmark, sample_first(after)->time_utc,
                                   error);
    }
    limits_note_measured(comparer->rules->limits, outcome.after->benchmark);
    comparer->comparison->compared += !*outcome.after->phase;
    if (outcome.changes->len == 0) {
        if (!*outcome.after->phase)
            g_hash_table_add(comparer->comparison->unchanged, (void *)outcome.after->benchmark);
        outcome_clear(&outcome);
        return true;
    }
    if (outcome_has_rise(&outcome, VERDICT_REGRESSION) ||
        (comparer->pair.is_noise_assumed && outcome_has_rise(&outcome, VERDICT_NOISE)))
        g_hash_table_add(comparer->comparison->in_doubt, (void *)outcome.after->benchmark);
    comparer->comparison->may_be_of_random_bytes |= comparer->varies_by_random_bytes;
    g_array_sort(outcome.changes, change_compare_worst_first);
    explain(comparer, &outcome);
    g_array_append_val(comparer->comparison->outcomes, outcome);
    return true;
}
