#include "analysis/profile/top.h"

#include "analysis/profile/event_columns.h"
#include "analysis/profile/inclusive.h"
#include "analysis/profile/ranking.h"
#include "model/profile/stacks.h"
#include "model/tool_kind.h"

typedef struct {
    const Profile *profile;
    const TopQuery *query;
    const GArray *event_columns;
    const Grouping *grouping;
    const CostMap *rows;  /* what is ranked: costs and calls by FunctionKey */
    const bool *is_bound; /* for each row, or NULL */
    double folded_share;  /* in percent, where that makes all costs lower bounds */
} Listing;

static const EventColumn *column_at(const Listing *listing, size_t index)
{
    return &g_array_index(listing->event_columns, EventColumn, index);
}

static bool has_calls(const Profile *profile)
{
    const ToolKind *tool = tool_kind_find(profile->tool);
    return !tool || tool->records_calls;
}

bool top_check_calls(const Profile *profile, GError **error)
{
    if (has_calls(profile))
        return true;
    return error_set(
        error, "%s records no calls; make the profile with the engine, or with --tool=callgrind",
        tool_kind_find(profile->tool)->name);
}

static const char *row_name(const Listing *listing, FunctionKey key)
{
    GroupBy by = listing->query->by;
    StringId name = by == GROUP_BY_FUNCTION ? key.name
                    : by == GROUP_BY_FILE   ? key.file
                                            : key.object;
    return name_or_unknown(profile_text(listing->profile, name));
}

static const char *row_place(const Listing *listing, FunctionKey key)
{
    GroupBy by = listing->query->by;
    return function_place(profile_text(listing->profile, by == GROUP_BY_FUNCTION ? key.file : 0),
                          profile_text(listing->profile, by == GROUP_BY_OBJECT ? 0 : key.object));
}

/* A C++ function may be named without its parameters, and a file without its folder. */
static bool is_subject(const Listing *listing, uint32_t entry)
{
    const char *name = row_name(listing, listing->grouping->entries.keys[entry].function);
    const char *subject = listing->query->subject;
    if (listing->query->by != GROUP_BY_FUNCTION && strcmp(function_place(name, ""), subject) == 0)
        return true;
    return g_str_has_prefix(name, subject) && strchr("('", name[strlen(subject)]);
}

static void add_neighbour(const Listing *listing, const Inclusive *inclusive, uint32_t row,
                          CostMap *neighbours)
{
    CallKey call = inclusive->calls.keys[row].call;
    size_t width = inclusive->width;
    uint32_t other = listing->query->mode == TOP_CALLERS ? call.caller : call.callee;
    int64_t costs[EVENT_LIMIT + 1];
    memcpy(costs, cost_map_row(&inclusive->calls, row), (width + 1) * sizeof *costs);
    /* A call to itself is already inside the outer call's cost, and other recursion may be too. */
    if (call.caller == call.callee)
        memset(costs, 0, width * sizeof *costs);
    else if (inclusive->is_bound[call.callee] || listing->profile->has_recursion_levels)
        costs_cap(costs, inclusive_row(inclusive, call.callee), width);
    uint32_t target = cost_map_insert(neighbours, listing->grouping->entries.keys[other]);
    costs_add(cost_map_row(neighbours, target), costs, width + 1, 1);
}

static bool find_neighbours(const Listing *listing, const Inclusive *inclusive, CostMap *neighbours,
                            GError **error)
{
    bool found = false;
    for (uint32_t entry = 0; entry < cost_map_count(&listing->grouping->entries) && !found; entry++)
        found = is_subject(listing, entry);
    if (!found)
        return error_set(error, "nothing in the profile is named %s; look for it with --match",
                         listing->query->subject);
    for (uint32_t row = 0; row < cost_map_count(&inclusive->calls); row++) {
        CallKey call = inclusive->calls.keys[row].call;
        if (is_subject(listing, listing->query->mode == TOP_CALLERS ? call.callee : call.caller))
            add_neighbour(listing, inclusive, row, neighbours);
    }
    return true;
}

static GArray *rank(const Listing *listing, GError **error)
{
    const CostMap *rows = listing->rows;
    const Regex *match = listing->query->match;
    g_autoptr(GArray) ranking =
        g_array_sized_new(FALSE, FALSE, sizeof(Ranked), cost_map_count(rows));
    for (uint32_t row = 0; row < cost_map_count(rows); row++) {
        RegexOutcome outcome =
            match ? regex_search(match, slice_of(row_name(listing, rows->keys[row].function)), 0,
                                 NULL)
                  : REGEX_FOUND;
        if (outcome == REGEX_GAVE_UP) {
            regex_set_gave_up(match, error);
            return NULL;
        }
        Ranked ranked = {event_column_cost(column_at(listing, 0), cost_map_row(rows, row)), row};
        if (outcome == REGEX_FOUND && !costs_are_zero(cost_map_row(rows, row), rows->width))
            g_array_append_val(ranking, ranked);
    }
    return g_steal_pointer(&ranking);
}

static int64_t row_calls(const Listing *listing, uint32_t row)
{
    bool is_meaningful =
        has_calls(listing->profile) && !listing->profile->has_unknown_calls &&
        (listing->query->by == GROUP_BY_FUNCTION || listing->query->mode >= TOP_CALLERS);
    return is_meaningful ? cost_map_row(listing->rows, row)[listing->profile->events.count]
                         : NO_NUMBER;
}

static double row_share(const Listing *listing, size_t event_column, uint32_t row)
{
    return number_share(
        event_column_cost(column_at(listing, event_column), cost_map_row(listing->rows, row)),
        event_column_cost(column_at(listing, event_column), listing->profile->totals));
}

static void add_data(const Listing *listing, const GArray *ranking, Report *report)
{
    static const Column columns[] = {{"function", COLUMN_TEXT, false},
                                     {"file", COLUMN_TEXT, false},
                                     {"object", COLUMN_TEXT, false},
                                     {"calls", COLUMN_NUMBER, false}};
    static const Column total_columns[] = {{"event", COLUMN_TEXT, false},
                                           {"count", COLUMN_NUMBER, false}};
    const Profile *profile = listing->profile;
    g_autoptr(GArray) all = event_columns_of_table(profile, listing->query->events);
    Table *table = report_add_data(report, "functions", columns, G_N_ELEMENTS(columns));
    Table *totals = report_add_data(report, "totals", total_columns, G_N_ELEMENTS(total_columns));
    event_columns_add_headings(all, table);
    table_add_column(table, (Column){"share", COLUMN_SHARE, false});
    bool has_bounds = listing->is_bound || listing->folded_share > 0;
    if (has_bounds)
        table_add_column(table, (Column){"bound", COLUMN_TEXT, false});
    for (size_t i = 0; i < ranking->len; i++) {
        uint32_t row = g_array_index(ranking, Ranked, i).row;
        FunctionKey key = listing->rows->keys[row].function;
        table_add_text(table,
                       listing->query->by == GROUP_BY_FUNCTION ? row_name(listing, key) : "");
        table_add_text(table, profile_text(profile, key.file));
        table_add_text(table, profile_text(profile, key.object));
        table_add_number(table, row_calls(listing, row));
        event_columns_add_cells(all, cost_map_row(listing->rows, row), table);
        table_add_real(table, row_share(listing, 0, row));
        if (has_bounds)
            table_add_text(table, listing->folded_share > 0                     ? "at least"
                                  : listing->is_bound && listing->is_bound[row] ? "at most"
                                                                                : "");
    }
    for (size_t i = 0; i < all->len; i++) {
        table_add_text(totals, g_array_index(all, EventColumn, i).name);
        table_add_number(totals,
                         event_column_cost(&g_array_index(all, EventColumn, i), profile->totals));
    }
}

static Table *start_view(const Listing *listing, Report *report)
{
    static const char *const headings[] = {"", "With all that they call", "Callers of ",
                                           "Called by "};
    static const char *const names[] = {"function", "file", "object"};
    const TopQuery *query = listing->query;
    g_autofree char *heading = g_strconcat(headings[query->mode], query->subject, NULL);
    Table *table = report_add_view(report, heading, NULL, 0);
    table_add_column(table, (Column){"", COLUMN_TEXT, false});
    for (size_t i = 0; i < listing->event_columns->len; i++) {
        bool is_asked_for = i == 0 || query->events[0];
        table_add_column(table,
                         (Column){column_at(listing, i)->name, COLUMN_NUMBER, !is_asked_for});
        if (is_asked_for)
            table_add_column(table, (Column){"share", COLUMN_SHARE, i > 0});
    }
    table_add_column(table, (Column){"calls", COLUMN_NUMBER, query->mode < TOP_CALLERS});
    table_add_column(table, (Column){names[query->by], COLUMN_TEXT, false});
    table_add_column(table, (Column){"in", COLUMN_TEXT, false});
    return table;
}

static void add_view_costs(const Listing *listing, Table *table, const int64_t *costs,
                           const char *sign)
{
    table_add_text(table, sign);
    for (size_t i = 0; i < listing->event_columns->len; i++) {
        int64_t cost = event_column_cost(column_at(listing, i), costs);
        table_add_number(table, cost);
        if (i == 0 || listing->query->events[0])
            table_add_real(table, number_share(cost, event_column_cost(column_at(listing, i),
                                                                       listing->profile->totals)));
    }
}

static void add_view(const Listing *listing, const GArray *ranking, size_t candidates,
                     Report *report)
{
    const Profile *profile = listing->profile;
    Table *table = start_view(listing, report);
    bool any_bound = false;
    for (size_t i = 0; i < ranking->len; i++) {
        uint32_t row = g_array_index(ranking, Ranked, i).row;
        FunctionKey key = listing->rows->keys[row].function;
        bool is_bound = listing->is_bound && listing->is_bound[row];
        any_bound |= is_bound;
        add_view_costs(listing, table, cost_map_row(listing->rows, row),
                       listing->folded_share > 0 ? ">="
                       : is_bound                ? "<="
                                                 : "");
        table_add_number(table, row_calls(listing, row));
        table_add_text(table, row_name(listing, key));
        table_add_text(table, row_place(listing, key));
    }
    add_view_costs(listing, table, profile->totals, "");
    table_add_number(table, NO_NUMBER);
    table_add_text(table, "whole profile");
    table_end_row(table);
    table_set_tone(table, TONE_STRONG);
    if (candidates > ranking->len)
        report_add_note(report, "%s more; -n N or --all shows them.",
                        number_grouped((int64_t)(candidates - ranking->len)).text);
    if (candidates == 0 && listing->query->match)
        report_add_note(report, "No name matches. In a pattern, a backslash is written twice.");
    if (any_bound)
        report_add_note(report, "<= marks an upper bound, for a member of a cycle of calls.");
    if (listing->folded_share > 0)
        report_add_note(
            report,
            ">= marks a lower bound: %.3g%% of the cost is past the limit on stacks, and "
            "may belong to any function. run --function NAME measures one exactly.",
            listing->folded_share);
}

static bool add_tables(const Listing *listing, Report *report, GError **error)
{
    g_autoptr(GArray) ranking = rank(listing, error);
    if (!ranking)
        return false;
    size_t candidates = ranking->len;
    ranking_cut(ranking, listing->query->limit);
    add_data(listing, ranking, report);
    add_view(listing, ranking, candidates, report);
    return true;
}

static bool report_calls(Listing *listing, Grouping *grouping, Report *report, GError **error)
{
    if (!top_check_calls(listing->profile, error))
        return false;
    g_auto(Inclusive) inclusive;
    g_auto(CostMap) neighbours;
    inclusive_init(&inclusive, grouping);
    cost_map_init(&neighbours, grouping->entries.width);
    int64_t folded[EVENT_LIMIT + 1];
    stacks_sum_folded(listing->profile, NULL, folded);
    if (!costs_are_zero(folded, inclusive.width))
        listing->folded_share =
            number_share(event_column_cost(column_at(listing, 0), folded),
                         event_column_cost(column_at(listing, 0), listing->profile->totals));
    if (listing->query->mode == TOP_INCLUSIVE) {
        for (uint32_t entry = 0; entry < cost_map_count(&grouping->entries); entry++)
            memcpy(cost_map_row(&grouping->entries, entry), inclusive_row(&inclusive, entry),
                   inclusive.width * sizeof(int64_t));
        listing->is_bound = inclusive.is_bound;
    } else if (find_neighbours(listing, &inclusive, &neighbours, error)) {
        listing->rows = &neighbours;
    } else {
        return false;
    }
    bool added = add_tables(listing, report, error);
    listing->rows = NULL;
    return added;
}

bool top_report(Profile *profile, const TopQuery *query, Report *report, GError **error)
{
    g_autoptr(GArray) event_columns = event_columns_choose(profile, query->events, error);
    if (!event_columns)
        return false;
    if (query->mode == TOP_SELF && query->by == GROUP_BY_FUNCTION) {
        Listing plain = {profile, query, event_columns, NULL, &profile->functions, NULL, 0};
        return profile_fold_levels(profile, error) && add_tables(&plain, report, error);
    }
    g_auto(Grouping) grouping = {0};
    if (!grouping_init(&grouping, profile, query->by, error))
        return false;
    Listing listing = {profile, query, event_columns, &grouping, &grouping.entries, NULL, 0};
    return query->mode == TOP_SELF ? add_tables(&listing, report, error)
                                   : report_calls(&listing, &grouping, report, error);
}
