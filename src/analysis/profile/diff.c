#include "analysis/profile/diff.h"

#include "analysis/profile/event_columns.h"
#include "analysis/profile/grouping.h"
#include "model/tool_kind.h"

#include <math.h>
#include <stdlib.h>

static int64_t size_of(const FunctionChange *change)
{
    return llabs(number_difference(change->before, change->after));
}

static int compare_changes(const void *left, const void *right)
{
    return (size_of(left) < size_of(right)) - (size_of(left) > size_of(right));
}

EventChange *event_change_new(const Pairing *pairing, const char *event, GError **error)
{
    EventColumn before;
    EventColumn after;
    if (!event_column_find(pairing->profiles[SIDE_BEFORE], event, &before, error) ||
        !event_column_find(pairing->profiles[SIDE_AFTER], event, &after, error))
        return NULL;
    if (strcmp(before.name, after.name) != 0 &&
        strchr(before.name, '(') != strchr(after.name, '(')) {
        error_set(error, "%s and %s are in different units", before.name, after.name);
        return NULL;
    }
    EventChange *change = g_new(EventChange, 1);
    *change = (EventChange){after.name,
                            event_column_cost(&before, pairing->profiles[SIDE_BEFORE]->totals),
                            event_column_cost(&after, pairing->profiles[SIDE_AFTER]->totals),
                            g_array_new(FALSE, FALSE, sizeof(FunctionChange))};
    for (size_t i = 0; i < pairing->pairs->len; i++) {
        const FunctionPair *pair = &g_array_index(pairing->pairs, FunctionPair, i);
        const int64_t *const *costs = pair->costs;
        FunctionChange function = {
            pair, costs[SIDE_BEFORE] ? event_column_cost(&before, costs[SIDE_BEFORE]) : 0,
            costs[SIDE_AFTER] ? event_column_cost(&after, costs[SIDE_AFTER]) : 0};
        if (function.before != function.after)
            g_array_append_val(change->functions, function);
    }
    g_array_sort(change->functions, compare_changes);
    return change;
}

void event_change_free(EventChange *change)
{
    if (!change)
        return;
    g_array_unref(change->functions);
    g_free(change);
}

static bool add_change(GPtrArray *changes, const Pairing *pairing, const char *event,
                       GError **error)
{
    EventChange *change = event_change_new(pairing, event, error);
    if (change)
        g_ptr_array_add(changes, change);
    return change != NULL;
}

static bool choose_events(GPtrArray *changes, const Pairing *pairing, char *const *events,
                          GError **error)
{
    for (char *const *event = events; *event; event++)
        if (!add_change(changes, pairing, *event, error))
            return false;
    for (MetricId id = 0; !events[0] && id < METRIC_COUNT; id++)
        if (metrics[id].limit.enabled)
            add_change(changes, pairing, metrics[id].name, NULL);
    if (changes->len > 0)
        return true;
    const Events *before = &pairing->profiles[SIDE_BEFORE]->events;
    for (size_t i = 0; i < before->count; i++)
        add_change(changes, pairing, before->names[i], NULL);
    g_autofree char *before_names = events_join(before);
    g_autofree char *after_names = events_join(&pairing->profiles[SIDE_AFTER]->events);
    if (changes->len == 0)
        return error_set(error, "the profiles share no event: one has %s, and the other %s",
                         before_names, after_names);
    return true;
}

typedef struct {
    FunctionChange change; /* first, so that compare_changes sorts these too */
    const char *event;
} DataRow;

static void add_data(const GPtrArray *changes, size_t limit, Report *report)
{
    static const Column columns[] = {{"function", COLUMN_TEXT, false},
                                     {"file", COLUMN_TEXT, false},
                                     {"object", COLUMN_TEXT, false},
                                     {"event", COLUMN_TEXT, false}};
    Table *functions = report_add_data(report, "functions", columns, G_N_ELEMENTS(columns));
    Table *totals = report_add_data(report, "totals", &columns[3], 1);
    table_add_change_columns(functions);
    table_add_change_columns(totals);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(DataRow));
    for (size_t i = 0; i < changes->len; i++) {
        const EventChange *change = changes->pdata[i];
        table_add_text(totals, change->event);
        table_add_change(totals, change->before, change->after);
        for (size_t rank = 0; rank < MIN(limit, change->functions->len); rank++) {
            DataRow row = {g_array_index(change->functions, FunctionChange, rank), change->event};
            g_array_append_val(rows, row);
        }
    }
    g_array_sort(rows, compare_changes);
    for (size_t i = 0; i < rows->len; i++) {
        const DataRow *row = &g_array_index(rows, DataRow, i);
        table_add_text(functions, row->change.function->name);
        table_add_text(functions, row->change.function->file);
        table_add_text(functions, row->change.function->object);
        table_add_text(functions, row->event);
        table_add_change(functions, row->change.before, row->change.after);
    }
}

static void add_section(const EventChange *change, size_t limit, bool is_inclusive, Report *report)
{
    Table *table = report_add_view(report, change->event, NULL, 0);
    table_add_change_columns(table);
    table_add_column(table, (Column){"function", COLUMN_TEXT, false});
    table_add_column(table, (Column){"in", COLUMN_TEXT, true});
    uint64_t rest[SIDE_COUNT] = {0, 0};
    for (size_t rank = 0; rank < change->functions->len; rank++) {
        const FunctionChange *function = &g_array_index(change->functions, FunctionChange, rank);
        if (rank >= limit) {
            rest[SIDE_BEFORE] += (uint64_t)function->before;
            rest[SIDE_AFTER] += (uint64_t)function->after;
            continue;
        }
        table_add_change(table, function->before, function->after);
        table_add_text(table, function->function->name);
        table_add_text(table, function_place(function->function->file, function->function->object));
        table_set_tone(table, function->after > function->before ? TONE_BAD : TONE_GOOD);
    }
    if (change->functions->len > limit) {
        g_autofree char *others = g_strdup_printf("%zu more", change->functions->len - limit);
        /* Inclusive costs overlap, so their sum means nothing. */
        table_add_change(table, is_inclusive ? NO_NUMBER : (int64_t)rest[SIDE_BEFORE],
                         is_inclusive ? NO_NUMBER : (int64_t)rest[SIDE_AFTER]);
        table_add_text(table, others);
        table_end_row(table);
    }
    table_add_change(table, change->before, change->after);
    table_add_text(table, "whole profile");
    table_end_row(table);
    table_set_tone(table, TONE_STRONG);
}

static double relative_size(const EventChange *change)
{
    double percent = number_percent_change(change->before, change->after);
    return isnan(percent) ? HUGE_VAL : fabs(percent);
}

static int compare_events(const void *left, const void *right)
{
    double a = relative_size(*(EventChange *const *)left);
    double b = relative_size(*(EventChange *const *)right);
    return (a < b) - (a > b);
}

GPtrArray *event_changes_choose(const Pairing *pairing, char *const *events, GError **error)
{
    g_autoptr(GPtrArray) changes =
        g_ptr_array_new_with_free_func((GDestroyNotify)event_change_free);
    return choose_events(changes, pairing, events, error) ? g_steal_pointer(&changes) : NULL;
}

void event_changes_sort(GPtrArray *changes)
{
    g_ptr_array_sort(changes, compare_events);
}

void diff_note_setups(const Pairing *pairing, Report *report)
{
    g_autofree char *before = caches_describe(pairing->profiles[SIDE_BEFORE]->caches);
    g_autofree char *after = caches_describe(pairing->profiles[SIDE_AFTER]->caches);
    if (*before && *after && strcmp(before, after) != 0)
        report_add_note(report, "The simulated caches differ: %s before, %s after.", before, after);
    const char *language =
        profiles_differ_in_language(pairing->profiles[SIDE_BEFORE], pairing->profiles[SIDE_AFTER]);
    if (language)
        report_add_note(report, "Only one of the profiles names %s's functions; make both alike.",
                        language);
    const char *tools[] = {pairing->profiles[SIDE_BEFORE]->tool,
                           pairing->profiles[SIDE_AFTER]->tool};
    g_autofree char *model_before = tool_counting_model(tools[0]);
    g_autofree char *model_after = tool_counting_model(tools[1]);
    if (*tools[0] && *tools[1] &&
        strncmp(model_before, model_after, strcspn(model_before, " ")) != 0)
        report_add_note(report,
                        "The tools differ, and divide costs differently: %s before, %s after.",
                        tools[0], tools[1]);
}

bool diff_report(const Pairing *pairing, char *const *events, size_t limit, Report *report,
                 GError **error)
{
    g_autoptr(GPtrArray) changes = event_changes_choose(pairing, events, error);
    if (!changes)
        return false;
    add_data(changes, limit, report);
    event_changes_sort(changes);
    if (pairing->includes_calls)
        report_add_note(report, "Each function is shown with all that it calls.");
    g_autoptr(GString) unchanged = g_string_new("");
    for (size_t i = 0; i < changes->len; i++) {
        const EventChange *change = changes->pdata[i];
        if (change->functions->len > 0)
            add_section(change, limit, pairing->includes_calls, report);
        else
            g_string_append_printf(unchanged, "%s%s", unchanged->len > 0 ? ", " : "",
                                   change->event);
    }
    if (unchanged->len > 0)
        report_add_note(report, "No function changed in %s.", unchanged->str);
    diff_note_setups(pairing, report);
    return true;
}
