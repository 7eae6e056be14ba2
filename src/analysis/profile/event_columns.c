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

bool quantity_find(const Profile *profile, const char *name, Quantity *quantity, GError **error)
{
    const Events *events = &profile->events;
    size_t event = find_event(events, name);
    if (event < events->count) {
        *quantity = (Quantity){events->names[event], {1, {{event, 1}}}};
        return true;
    }
    MetricId metric = metric_find(name);
    const char *formula = g_hash_table_lookup(profile->formulas, name);
    quantity->name = name;
    if (!formula && metric < METRIC_COUNT) {
        formula = metrics[metric].formula;
        quantity->name = metrics[metric].name;
    }
    if (formula && formula_parse(formula, events, &quantity->formula))
        return quantity_of(quantity, profile->totals) != NO_NUMBER ||
               error_set(error, "the total of %s overflows 64 bits", name);
    g_autofree char *known = events_join(events);
    return error_set(error, "%s cannot be had from the profile's events, which are: %s", name,
                     known);
}

GArray *quantities_choose(const Profile *profile, char *const *names, GError **error)
{
    static const MetricId misses[] = {METRIC_data_l1_miss, METRIC_l2_miss,
                                      METRIC_branch_misprediction};
    enum { MOST_SHOWN = 4 };
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(Quantity));
    Quantity quantity;
    for (char *const *name = names; *name; name++) {
        if (!quantity_find(profile, *name, &quantity, error))
            return NULL;
        g_array_append_val(chosen, quantity);
    }
    if (chosen->len > 0)
        return g_steal_pointer(&chosen);
    size_t raw_count = profile->events.count <= MOST_SHOWN ? profile->events.count : 1;
    for (size_t i = 0; i < raw_count; i++)
        if (quantity_find(profile, profile->events.names[i], &quantity, NULL))
            g_array_append_val(chosen, quantity);
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++)
        if (quantity_find(profile, metrics[misses[i]].name, &quantity, NULL))
            g_array_append_val(chosen, quantity);
    return g_steal_pointer(&chosen);
}

static void add_once(GArray *quantities, const Profile *profile, const char *name)
{
    Quantity quantity;
    if (!quantity_find(profile, name, &quantity, NULL))
        return;
    for (size_t i = 0; i < quantities->len; i++)
        if (strcmp(g_array_index(quantities, Quantity, i).name, quantity.name) == 0)
            return;
    g_array_append_val(quantities, quantity);
}

GArray *quantities_of_table(const Profile *profile, char *const *names)
{
    GArray *quantities = g_array_new(FALSE, FALSE, sizeof(Quantity));
    for (size_t i = 0; i < profile->events.count; i++)
        add_once(quantities, profile, profile->events.names[i]);
    for (char *const *name = names; *name; name++)
        add_once(quantities, profile, *name);
    return quantities;
}

void quantities_add_columns(const GArray *quantities, Table *table)
{
    for (size_t i = 0; i < quantities->len; i++)
        table_add_column(
            table, (Column){g_array_index(quantities, Quantity, i).name, COLUMN_NUMBER, false});
}

void quantities_add_cells(const GArray *quantities, const int64_t *costs, Table *table)
{
    for (size_t i = 0; i < quantities->len; i++)
        table_add_number(table, quantity_of(&g_array_index(quantities, Quantity, i), costs));
}

static int compare_ranked(const void *left, const void *right)
{
    const Ranked *a = left;
    const Ranked *b = right;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* Moves the dearest to the front by insertion, which beats sorting all for a short list. */
static void select_dearest(Ranked *items, size_t count, size_t limit)
{
    for (size_t i = 1; i < count; i++) {
        Ranked item = items[i];
        size_t place = MIN(i, limit);
        for (; place > 0 && compare_ranked(&item, &items[place - 1]) < 0; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

void ranking_cut(GArray *ranking, size_t limit)
{
    enum { SHORT_LIST = 100 };
    if (limit <= SHORT_LIST && ranking->len > 0)
        select_dearest(&g_array_index(ranking, Ranked, 0), ranking->len, limit);
    else
        g_array_sort(ranking, compare_ranked);
    g_array_set_size(ranking, (guint)MIN(ranking->len, limit));
}
