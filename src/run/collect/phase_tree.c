#include "run/collect/phase_tree.h"

#include "base/text.h"

static void phase_free(void *data)
{
    Phase *phase = data;
    g_clear_pointer(&phase->tally.counters, g_tree_unref);
    g_ptr_array_unref(phase->children);
    g_free(phase->path);
    g_free(phase);
}

static void call_free(void *call)
{
    g_clear_pointer(&((PhaseCall *)call)->tally.counters, g_tree_unref);
    g_free(call);
}

PhaseTree *phase_tree_new(bool keeps_calls)
{
    PhaseTree *tree = g_new(PhaseTree, 1);
    tree->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, phase_free);
    tree->renamed = g_ptr_array_new_with_free_func(phase_free);
    tree->outermost = g_ptr_array_new();
    tree->calls = keeps_calls ? g_ptr_array_new_with_free_func(call_free) : NULL;
    return tree;
}

void phase_tree_free(PhaseTree *tree)
{
    if (!tree)
        return;
    g_hash_table_unref(tree->by_path);
    g_ptr_array_unref(tree->renamed);
    g_ptr_array_unref(tree->outermost);
    g_clear_pointer(&tree->calls, g_ptr_array_unref);
    g_free(tree);
}

Phase *phase_tree_call(PhaseTree *tree, Phase *parent, const char *name, PhaseCall **call)
{
    g_autofree char *path = parent ? g_strconcat(parent->path, "/", name, NULL) : g_strdup(name);
    Phase *phase = g_hash_table_lookup(tree->by_path, path);
    if (!phase) {
        phase = g_new0(Phase, 1);
        phase->name = path + strlen(path) - strlen(name);
        phase->path = g_steal_pointer(&path);
        phase->children = g_ptr_array_new();
        g_hash_table_insert(tree->by_path, phase->path, phase);
        g_ptr_array_add(parent ? parent->children : tree->outermost, phase);
    }
    phase->tally.counts.calls++;
    *call = NULL;
    if (tree->calls) {
        *call = g_new(PhaseCall, 1);
        **call = (PhaseCall){phase, {.counts.calls = 1}};
        g_ptr_array_add(tree->calls, *call);
    }
    return phase;
}

static void add_rows(const GPtrArray *phases, const Result *whole, Results *rows)
{
    for (size_t i = 0; i < phases->len; i++) {
        const Phase *phase = phases->pdata[i];
        if (!*phase->path ||
            (phase->tally.counts.calls == 0 && phase->tally.counts.instruction == 0))
            continue;
        Result *row = tally_row(&phase->tally, phase->path, whole);
        row->is_function = phase->is_function;
        g_ptr_array_add(rows, row);
        add_rows(phase->children, whole, rows);
    }
}

void phase_tree_add_rows(const PhaseTree *tree, const Result *whole, Results *rows)
{
    add_rows(tree->outermost, whole, rows);
}

static void change_paths(PhaseTree *tree, Phase *phase, size_t old_length, const char *name)
{
    size_t own_length = strlen(phase->name);
    bool is_top = phase->name == phase->path;
    g_hash_table_steal(tree->by_path, phase->path);
    text_replace(&phase->path,
                 name ? g_strconcat(name, phase->path + old_length, NULL) : g_strdup(""));
    phase->name = phase->path + (is_top || !name ? 0 : strlen(phase->path) - own_length);
    g_ptr_array_add(tree->renamed, phase);
    for (size_t i = 0; i < phase->children->len; i++)
        change_paths(tree, phase->children->pdata[i], old_length, name);
}

void phase_tree_rename(PhaseTree *tree, Phase *phase, const char *name)
{
    change_paths(tree, phase, strlen(phase->path), name);
}

static void reset_phase(void *path G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    Phase *phase = data;
    g_clear_pointer(&phase->tally.counters, g_tree_unref);
    phase->tally.counts = (Counts){0};
}

void phase_tree_reset(PhaseTree *tree)
{
    g_hash_table_foreach(tree->by_path, reset_phase, NULL);
}

void tally_add(Tally *tally, const Counts *work)
{
    for (MetricId id = 0; id < METRIC_COUNT; id++) {
        int64_t *value = &tally->counts.values[id];
        if (work->values[id] != NO_NUMBER)
            *value = metric_is_peak(id) ? MAX(*value, work->values[id])
                                        : number_difference(-*value, work->values[id]);
    }
}

bool tally_count(Tally *tally, const char *name, int64_t amount)
{
    if (!tally->counters)
        tally->counters = counters_new();
    return counters_add(tally->counters, name, amount);
}

Result *tally_row(const Tally *tally, const char *phase, const Result *whole)
{
    g_autofree char *counters = tally->counters ? counters_pack(tally->counters) : NULL;
    Result row = *whole;
    row.phase = phase;
    row.counters = counters ? counters : "";
    row.processes = NO_NUMBER;
    row.profile = row.script = "";
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        if (whole->counts.values[id] != NO_NUMBER || id == METRIC_calls)
            row.counts.values[id] = tally->counts.values[id];
    /* A peak of 0 means that the kernel did not give one. */
    if (row.counts.peak_rss_kb == 0)
        row.counts.peak_rss_kb = NO_NUMBER;
    return result_copy(&row);
}
