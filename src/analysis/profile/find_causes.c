#include "analysis/profile/find_causes.h"

#include "analysis/profile/diff.h"
#include "analysis/profile/event_columns.h"
#include "analysis/profile/grouping.h"
#include "model/counters.h"

enum { MOST_CAUSES = 3, ENOUGH_PERCENT = 95, LEAST_PERCENT = 5 };
enum { LEAST_PHASE_PERCENT = 75, MOST_PHASE_PERCENT = 150 };

static void add_calls(Counters *changes, const Profile *profile, const char *callee,
                      const char *metric, int64_t sign)
{
    EventColumn event_column;
    if (!event_column_find(profile, metric, &event_column, NULL))
        return;
    for (uint32_t row = 0; row < cost_map_count(&profile->calls); row++) {
        CallKey call = profile->calls.keys[row].call;
        if (strcmp(profile_text(profile, profile_function(profile, call.callee).name), callee) != 0)
            continue;
        FunctionKey key = profile_function(profile, call.caller);
        g_autofree char *caller =
            slice_copy(function_base_name(profile, string_pool_slice(profile->strings, key.name)));
        if (!name_is_unknown(profile_text(profile, key.file)))
            counters_add(changes, caller,
                         sign *
                             event_column_cost(&event_column, cost_map_row(&profile->calls, row)));
    }
}

/* "in_array" alone would not tell where to look. This finds the caller whose calls moved most. */
static char *find_caller(const Pairing *pairing, const char *builtin, const char *metric,
                         bool is_rise)
{
    g_autoptr(Counters) changes = counters_new();
    add_calls(changes, pairing->profiles[SIDE_BEFORE], builtin, metric, is_rise ? -1 : 1);
    add_calls(changes, pairing->profiles[SIDE_AFTER], builtin, metric, is_rise ? 1 : -1);
    const char *caller = NULL;
    int64_t most = 0;
    for (GTreeNode *node = g_tree_node_first(changes); node; node = g_tree_node_next(node)) {
        if (*(const int64_t *)g_tree_node_value(node) > most) {
            most = *(const int64_t *)g_tree_node_value(node);
            caller = g_tree_node_key(node);
        }
    }
    return g_strdup(caller);
}

static bool is_about_whole_change(const Pairing *pairing, const char *metric, int64_t part)
{
    int64_t totals[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        EventColumn column;
        if (!event_column_find(pairing->profiles[side], metric, &column, NULL))
            return false;
        totals[side] = event_column_cost(&column, pairing->profiles[side]->totals);
    }
    double share = number_share(part, number_difference(totals[SIDE_BEFORE], totals[SIDE_AFTER]));
    return share >= LEAST_PHASE_PERCENT && share <= MOST_PHASE_PERCENT;
}

static GArray *list_causes(const Pairing *pairing, const char *metric, bool is_rise)
{
    GArray *causes = causes_new();
    g_autoptr(EventChange) change = event_change_new(pairing, metric, NULL);
    double explained = 0;
    for (size_t i = 0; change && i < change->functions->len; i++) {
        const FunctionChange *function = &g_array_index(change->functions, FunctionChange, i);
        if ((function->after > function->before) != is_rise)
            continue;
        double share = number_share(number_difference(function->before, function->after),
                                    number_difference(change->before, change->after));
        if (causes->len == MOST_CAUSES || explained >= ENOUGH_PERCENT ||
            (causes->len > 0 && !(share >= LEAST_PERCENT)))
            break;
        Cause cause = {
            g_strdup(function->function->name),
            g_strdup(function->function->file),
            g_strdup(function->function->object),
            g_strdup(function_place(function->function->file, function->function->object)),
            function->before,
            function->after,
            share,
            NULL};
        if (pairing->profiles[SIDE_AFTER]->has_php_functions && name_is_unknown(cause.file))
            cause.caller = find_caller(pairing, cause.function, metric, is_rise);
        g_array_append_val(causes, cause);
        explained += share;
    }
    return causes;
}

GArray *causes_find(const ProfileSource *source, CauseQuery query)
{
    const char *before = query.profiles[SIDE_BEFORE];
    const char *after = query.profiles[SIDE_AFTER];
    const Pairing *pairing =
        source && *before && *after ? source->load(before, after, source->context) : NULL;
    if (!pairing || (query.is_phase && !is_about_whole_change(pairing, query.metric, query.change)))
        return causes_new();
    g_autofree char *key = g_strconcat(query.change > 0 ? "+" : "-", query.metric, NULL);
    if (!g_hash_table_contains(pairing->causes, key))
        g_hash_table_insert(pairing->causes, g_strdup(key),
                            list_causes(pairing, query.metric, query.change > 0));
    return g_array_ref(g_hash_table_lookup(pairing->causes, key));
}

void causes_add_to_view(const GArray *causes, Table *table)
{
    for (size_t i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        g_autofree char *title = cause_title(cause);
        g_autofree char *indented = g_strconcat("  in ", title, NULL);
        table_add_text(table, indented);
        table_add_change(table, cause->before, cause->after);
        table_end_row(table);
    }
}
