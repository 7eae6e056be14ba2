#include "analysis/profile/event_columns.h"

static size_t find_event(const Events *events, const char *name)
{
    size_t event = events_find(events, slice_of(name));
    for (size_t i = 0; event == events->count && i < events->count; i++) {
        /* "Time" stands for Xdebug's "Time_(10ns)". */
        const char *known = events->names[i];
        size_t length = strlen(name);
        if (g_ascii_strncasecmp(known, name, length) == 0 &&
            (known[length] == '\0' || g_str_has_prefix(known + length, "_(")))
            event = i;
    }
    return event;
}

bool event_column_find(const Profile *profile, const char *name, EventColumn *event_column,
                       GError **error)
{
    const Events *events = &profile->events;
    size_t event = find_event(events, name);
    if (event < events->count) {
        *event_column = (EventColumn){events->names[event], {1, {{event, 1}}}};
        return true;
    }
    MetricId metric = metric_find(name);
    const char *formula = g_hash_table_lookup(profile->formulas, name);
    event_column->name = name;
    if (!formula && metric < METRIC_COUNT) {
        formula = metrics[metric].formula;
        event_column->name = metrics[metric].name;
    }
    if (formula && formula_parse(formula, events, &event_column->formula)) {
        if (event_column_cost(event_column, profile->totals) == NO_NUMBER)
            return error_set(error, "the total of %s overflows 64 bits", name);
        return true;
    }
    g_autofree char *known = events_join(events);
    return error_set(error, "%s cannot be had from the profile's events, which are: %s", name,
                     known);
}

GArray *event_columns_choose(const Profile *profile, char *const *names, GError **error)
{
    static const MetricId headlines[] = {METRIC_predicted_cycles, METRIC_data_l1_miss,
                                         METRIC_l2_miss, METRIC_branch_misprediction};
    enum { MOST_SHOWN = 4 };
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(EventColumn));
    EventColumn event_column;
    for (char *const *name = names; *name; name++) {
        if (!event_column_find(profile, *name, &event_column, error))
            return NULL;
        g_array_append_val(chosen, event_column);
    }
    if (chosen->len > 0)
        return g_steal_pointer(&chosen);
    size_t raw_count = profile->events.count <= MOST_SHOWN ? profile->events.count : 1;
    for (size_t i = 0; i < raw_count; i++)
        if (event_column_find(profile, profile->events.names[i], &event_column, NULL))
            g_array_append_val(chosen, event_column);
    for (size_t i = 0; i < G_N_ELEMENTS(headlines); i++)
        if (event_column_find(profile, metrics[headlines[i]].name, &event_column, NULL))
            g_array_append_val(chosen, event_column);
    return g_steal_pointer(&chosen);
}

static void add_once(GArray *event_columns, const Profile *profile, const char *name)
{
    EventColumn event_column;
    if (!event_column_find(profile, name, &event_column, NULL))
        return;
    for (size_t i = 0; i < event_columns->len; i++)
        if (strcmp(g_array_index(event_columns, EventColumn, i).name, event_column.name) == 0)
            return;
    g_array_append_val(event_columns, event_column);
}

GArray *event_columns_of_table(const Profile *profile, char *const *names)
{
    GArray *event_columns = g_array_new(FALSE, FALSE, sizeof(EventColumn));
    for (size_t i = 0; i < profile->events.count; i++)
        add_once(event_columns, profile, profile->events.names[i]);
    for (char *const *name = names; *name; name++)
        add_once(event_columns, profile, *name);
    return event_columns;
}

void event_columns_add_headings(const GArray *event_columns, Table *table)
{
    for (size_t i = 0; i < event_columns->len; i++)
        table_add_column(table, (Column){g_array_index(event_columns, EventColumn, i).name,
                                         COLUMN_NUMBER, false});
}

void event_columns_add_cells(const GArray *event_columns, const int64_t *costs, Table *table)
{
    for (size_t i = 0; i < event_columns->len; i++)
        table_add_number(table,
                         event_column_cost(&g_array_index(event_columns, EventColumn, i), costs));
}
