#include "workflow/revision_pair.h"

#include "workflow/run_in_turn.h"

void revision_pair_clear(RevisionPair *pair)
{
    for (Side side = 0; side < SIDE_COUNT; side++)
        revision_run_free(pair->sides[side]);
    g_clear_pointer(&pair->removed, g_ptr_array_unref);
    g_clear_pointer(&pair->unrepeatable, g_hash_table_unref);
    timings_free(pair->timings);
}

/* From a benchmark to the row of its whole run, or to one that failed. */
static GHashTable *index_rows(const Results *rows)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < rows->len; i++) {
        Result *row = rows->pdata[i];
        if (row->status != STATUS_OK || !g_hash_table_contains(index, row->benchmark))
            g_hash_table_insert(index, (void *)row->benchmark, row);
    }
    return index;
}

static void add_removed(const RevisionPair *pair, const char *name)
{
    Result row = result_blank();
    row.benchmark = name;
    if (regex_filter_keeps(pair->runner->gate->filter, name) &&
        shard_holds(pair->runner->shard, name))
        g_ptr_array_add(pair->removed, result_copy(&row));
}

static gboolean is_part_of(void *name, void *row G_GNUC_UNUSED, void *whole)
{
    return path_is_within(name, whole);
}

static void sort_out_older(RevisionPair *pair)
{
    RevisionRun *older = pair->sides[SIDE_BEFORE];
    g_autoptr(GHashTable) before = index_rows(older->rows);
    g_autoptr(GHashTable) after = index_rows(pair->sides[SIDE_AFTER]->rows);
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < older->prepared.removed->len; i++)
        add_removed(pair, ((const Target *)older->prepared.removed->pdata[i])->name);
    for (size_t i = 0; i < older->prepared.targets->len; i++) {
        const Target *target = older->prepared.targets->pdata[i];
        const Result *row = g_hash_table_lookup(before, target->name);
        bool is_kept = g_hash_table_contains(after, target->name);
        /* A Go benchmark that fails early has none of its sub-benchmarks. */
        bool has_failed =
            target->problem || (row && row->status != STATUS_OK &&
                                (is_kept || g_hash_table_find(after, is_part_of, target->name)));
        pair->older_has_failed |= has_failed && !target->is_new;
        if (row && !is_kept && !has_failed && !target->is_new)
            add_removed(pair, target->name);
        if (!is_kept || (has_failed && target->is_new))
            g_hash_table_add(unpaired, target->name);
    }
    for (guint i = older->rows->len; i-- > 0;)
        if (g_hash_table_contains(unpaired, ((const Result *)older->rows->pdata[i])->benchmark))
            g_ptr_array_remove_index(older->rows, i);
}

/* Only the engine tells whether a benchmark talks to a server. Times never repeat. */
static GHashTable *find_doubtful(const RevisionPair *pair, const Comparison *comparison)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < comparison->outcomes->len; i++) {
        const Outcome *outcome = &g_array_index(comparison->outcomes, Outcome, i);
        const char *name = outcome->after->benchmark;
        if (outcome->after->counts.instruction != NO_NUMBER &&
            (outcome_main_change(outcome) || g_hash_table_contains(comparison->in_doubt, name) ||
             outcome->after->threads == NO_NUMBER ||
             revision_runs_talk_to_server(pair->sides, name)))
            g_hash_table_add(names, g_strdup(name));
    }
    return names;
}

Comparison *revision_pair_compare(const RevisionPair *pair, const ProfileSource *profiles,
                                  GError **error)
{
    const Results *before = pair->sides[SIDE_BEFORE]->rows;
    const Results *after = pair->sides[SIDE_AFTER]->rows;
    CompareRules rules = gate_rules(pair->runner->gate);
    rules.profiles = profiles;
    rules.timings = pair->timings;
    rules.commits = pair->accepted;
    rules.has_same_code = pair->has_same_code;
    return before->len == 0 || after->len == 0 ? comparison_of_new_rows(after)
                                               : comparison_new(before, after, &rules, error);
}

static bool is_among(const char *benchmark, void *names)
{
    return g_hash_table_contains(names, benchmark);
}

/*
 * A first run may differ by what it found in its checkout, or outside it. In new checkouts the
 * first is alike again, and the second has settled.
 */
static bool measure_anew(const RevisionPair *pair, GHashTable *names, GError **error)
{
    for (Side side = SIDE_COUNT; g_hash_table_size(names) > 0 && side-- > 0;) {
        RevisionRequest request = {pair->sides[side]->revision, pair->runner->scratch, is_among,
                                   names};
        g_autoptr(RevisionRun) anew = revision_run(pair->runner, &request, error);
        if (!anew)
            return false;
        revision_run_replace_rows(pair->sides[side], anew->rows);
    }
    return true;
}

bool revision_pair_confirm(RevisionPair *pair, GError **error)
{
    pair->removed = results_new();
    pair->unrepeatable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sort_out_older(pair);
    g_autoptr(Comparison) comparison = revision_pair_compare(pair, NULL, error);
    g_autoptr(GHashTable) names = comparison ? find_doubtful(pair, comparison) : NULL;
    return names &&
           run_in_turn(pair->runner, pair->sides, names, pair->unrepeatable,
                       &pair->has_unsettled_server, error) &&
           measure_anew(pair, names, error);
}

bool revision_pair_time(RevisionPair *pair, TimingRequest request, GError **error)
{
    request.sides = pair->sides;
    request.unrepeatable = pair->unrepeatable;
    return (pair->timings = time_sides(pair->runner, request, error)) != NULL;
}
