#include "analysis/profile/annotate_diff.h"

#include "analysis/profile/diff.h"
#include "analysis/profile/grouping.h"
#include "analysis/profile/line_changes.h"

typedef struct {
    LineChange change; /* first, so that compare_sizes sorts these too */
    const char *event;
} DataRow;

static int compare_sizes(const void *left, const void *right)
{
    int64_t a = ABS(line_change_size(left));
    int64_t b = ABS(line_change_size(right));
    return (a < b) - (a > b);
}

static const char *file_of(const LineMap *map, const LineChange *change)
{
    return string_pool_text(map->files, change->place.file);
}

static const char *function_of(const LineMap *map, const LineChange *change)
{
    return pairing_pair(map->pairing, change->pair)->name;
}

/* The lines that changed and match, the largest change first. */
static GArray *list_lines(const LineMap *map, const AnnotateQuery *query, const char *event,
                          GError **error)
{
    g_autoptr(GArray) lines = line_changes_find(map, (LineQuery){event, "", false}, error);
    guint kept = 0;
    for (size_t i = 0; lines && i < lines->len; i++) {
        const LineChange *change = &g_array_index(lines, LineChange, i);
        bool matches = false;
        if (line_change_size(change) != 0 &&
            !annotate_matches(query, function_of(map, change), file_of(map, change), &matches,
                              error))
            return NULL;
        if (matches)
            g_array_index(lines, LineChange, kept++) = *change;
    }
    if (lines)
        g_array_sort(g_array_set_size(lines, kept), compare_sizes);
    return g_steal_pointer(&lines);
}

static const char *source_of(const LineMap *map, const AnnotateQuery *query,
                             const LineChange *change)
{
    uint32_t line = change->place.line;
    if (change->place.is_gone || line == 0 ||
        !query->has_source(file_of(map, change), query->source_context))
        return "";
    const GPtrArray *source = query->find_source(file_of(map, change), line, query->source_context);
    const char *text = source && line <= source->len ? source->pdata[line - 1] : "";
    return text + strspn(text, " ");
}

static char *describe_place(const LineMap *map, const LineChange *change)
{
    const char *file = file_names_place(map->pairing->file_names, file_of(map, change),
                                        pairing_pair(map->pairing, change->pair)->object);
    return change->place.line != 0
               ? g_strdup_printf("%s:%" G_GUINT32_FORMAT, file, change->place.line)
               : g_strdup(file);
}

static void add_section(const LineMap *map, const AnnotateQuery *query, const EventChange *event,
                        const GArray *lines, Report *report)
{
    static const Column columns[] = {
        {"before", COLUMN_NUMBER, true},  {"after", COLUMN_NUMBER, true},
        {"change", COLUMN_CHANGE, false}, {"line", COLUMN_TEXT, false},
        {"function", COLUMN_TEXT, false}, {"source", COLUMN_TEXT, false}};
    Table *table = report_add_view(report, event->event, columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < MIN(lines->len, query->limit); i++) {
        const LineChange *change = &g_array_index(lines, LineChange, i);
        g_autofree char *place = describe_place(map, change);
        table_add_number(table, change->costs[SIDE_BEFORE]);
        table_add_number(table, change->costs[SIDE_AFTER]);
        table_add_number(table, line_change_size(change));
        table_add_text(table, place);
        table_add_text(table, function_of(map, change));
        table_add_text(table, change->place.is_gone ? "(gone)" : source_of(map, query, change));
        table_set_tone(table, line_change_size(change) > 0 ? TONE_BAD : TONE_GOOD);
    }
    table_add_number(table, event->before);
    table_add_number(table, event->after);
    table_add_number(table, number_difference(event->before, event->after));
    table_add_text(table, "whole profile");
    table_end_row(table);
    table_set_tone(table, TONE_STRONG);
}

static void add_data(const LineMap *map, const AnnotateQuery *query, GArray *rows, Report *report)
{
    static const Column columns[] = {
        {"file", COLUMN_TEXT, false},     {"line", COLUMN_NUMBER, false},
        {"function", COLUMN_TEXT, false}, {"event", COLUMN_TEXT, false},
        {"before", COLUMN_NUMBER, false}, {"after", COLUMN_NUMBER, false},
        {"change", COLUMN_CHANGE, false}, {"source", COLUMN_TEXT, false}};
    Table *table = report_add_data(report, "lines", columns, G_N_ELEMENTS(columns));
    g_array_sort(rows, compare_sizes);
    for (size_t i = 0; i < rows->len; i++) {
        const DataRow *row = &g_array_index(rows, DataRow, i);
        table_add_text(table, file_of(map, &row->change));
        table_add_number(table, row->change.place.line != 0 ? row->change.place.line : NO_NUMBER);
        table_add_text(table, function_of(map, &row->change));
        table_add_text(table, row->event);
        table_add_number(table, row->change.costs[SIDE_BEFORE]);
        table_add_number(table, row->change.costs[SIDE_AFTER]);
        table_add_number(table, line_change_size(&row->change));
        table_add_text(table, source_of(map, query, &row->change));
    }
}

bool annotate_diff_report(const LineMap *map, const AnnotateQuery *query, Report *report,
                          GError **error)
{
    g_autoptr(GPtrArray) events = event_changes_choose(map->pairing, query->events, error);
    if (!events)
        return false;
    event_changes_sort(events);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(DataRow));
    for (size_t i = 0; i < events->len; i++) {
        const EventChange *event = events->pdata[i];
        g_autoptr(GArray) lines = list_lines(map, query, event->event, error);
        if (!lines)
            return false;
        if (lines->len > 0)
            add_section(map, query, event, lines, report);
        for (size_t rank = 0; rank < MIN(lines->len, query->limit); rank++)
            g_array_append_vals(
                rows, &(DataRow){g_array_index(lines, LineChange, rank), event->event}, 1);
    }
    if (rows->len == 0)
        report_add_note(report, "No line changed.");
    add_data(map, query, rows, report);
    diff_note_setups(map->pairing, report);
    return true;
}

Table *annotate_diff_brief(const LineMap *map, LineQuery query)
{
    enum { MOST_LINES = 8, LEAST_SHARE = 1000 };
    static const Column columns[] = {{"line", COLUMN_TEXT, false},
                                     {"change", COLUMN_CHANGE, false},
                                     {"function", COLUMN_TEXT, false},
                                     {"before", COLUMN_NUMBER, false},
                                     {"after", COLUMN_NUMBER, false}};
    for (Side side = 0; side < SIDE_COUNT && *query.phase; side++)
        if (!map->has_stacks ||
            !event_stacks_find_phase(map->phases[side], map->pairing->profiles[side], query.phase))
            query.phase = "";
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) lines = line_changes_find(map, query, &error);
    if (!lines || lines->len == 0)
        return NULL;
    g_array_sort(lines, compare_sizes);
    g_autoptr(Table) table = table_new("lines", columns, G_N_ELEMENTS(columns));
    int64_t least = ABS(line_change_size(&g_array_index(lines, LineChange, 0))) / LEAST_SHARE;
    for (size_t i = 0; i < MIN(lines->len, MOST_LINES); i++) {
        const LineChange *change = &g_array_index(lines, LineChange, i);
        if (ABS(line_change_size(change)) <= least)
            break;
        g_autofree char *place = describe_place(map, change);
        g_autofree char *marked = g_strconcat(place, change->place.is_gone ? " (gone)" : "", NULL);
        table_add_text(table, marked);
        table_add_number(table, line_change_size(change));
        table_add_text(table, function_of(map, change));
        table_add_number(table, change->costs[SIDE_BEFORE]);
        table_add_number(table, change->costs[SIDE_AFTER]);
    }
    return table_row_count(table) > 0 ? g_steal_pointer(&table) : NULL;
}
