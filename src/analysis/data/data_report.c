#include "analysis/data/data_report.h"

#include "analysis/data/advice.h"
#include "model/metric.h"

enum { MOST_CURVES = 4, NOTED_PERCENT = 20, LEAST_FALL_PERCENT = 1 };

static bool has_counts(const DataRow *row)
{
    return data_count_misses(row->counts) > 0 || row->counts[DATA_FALSE_SHARING] > 0;
}

static double share_of(const DataSummary *summary, const DataRow *row)
{
    return number_share(data_count_misses(row->counts), data_count_misses(summary->all.sum.counts));
}

static void add_counts(const DataRow *row, Table *table)
{
    table_add_number(table, data_count_misses(row->counts));
    table_add_number(table, row->counts[DATA_LAST_LEVEL]);
    table_add_text(table, data_name_kind(row->counts));
    table_add_real(table, data_used_percent(row->counts));
}

/* The row for code makes the column l2_miss add up to the run's. */
static void add_table(const DataSummary *summary, size_t limit, Report *report)
{
    static const Column columns[] = {
        {"name", COLUMN_TEXT, false},           {"file", COLUMN_TEXT, false},
        {"line", COLUMN_NUMBER, false},         {"field", COLUMN_TEXT, false},
        {"data_l1_miss", COLUMN_NUMBER, false}, {"l2_miss", COLUMN_NUMBER, false},
        {"kind", COLUMN_TEXT, false},           {"used_percent", COLUMN_SHARE, false},
        {"share", COLUMN_SHARE, false},         {"pattern", COLUMN_TEXT, false},
        {"stride", COLUMN_NUMBER, false},       {"first", COLUMN_NUMBER, false},
        {"capacity", COLUMN_NUMBER, false},     {"conflict", COLUMN_NUMBER, false},
        {"false_sharing", COLUMN_NUMBER, false}};
    static const DataObject code = {"{instructions}", "", 0, 0, ""};
    Table *table = report_add_data(report, "data", columns, G_N_ELEMENTS(columns));
    DataRow of_code = {
        &code, "", .counts[DATA_LAST_LEVEL] = profile_counts(summary->profile).instruction_l2_miss};
    for (size_t i = 0; i <= summary->rows->len && table_row_count(table) < limit; i++) {
        const DataRow *row =
            i < summary->rows->len ? &g_array_index(summary->rows, DataRow, i) : &of_code;
        if (row != &of_code && !has_counts(row))
            continue;
        table_add_text(table, row->object->name);
        table_add_text(table, row->object->file);
        table_add_number(table, row->object->line != 0 ? row->object->line : NO_NUMBER);
        table_add_text(table, row->field);
        add_counts(row, table);
        table_add_real(table, share_of(summary, row));
        table_add_text(table, data_name_pattern(row->counts));
        table_add_number(table,
                         strcmp(data_name_pattern(row->counts), "strided") == 0 && row->stride != 0
                             ? row->stride
                             : NO_NUMBER);
        for (MissKind kind = 0; kind < MISS_KIND_COUNT; kind++)
            table_add_number(table, row->counts[kind]);
        table_add_number(table, row->counts[DATA_FALSE_SHARING]);
    }
}

static void add_view(const DataSummary *summary, size_t limit, Report *report)
{
    static const Column columns[] = {
        {"share", COLUMN_SHARE, false},    {"data_l1_miss", COLUMN_NUMBER, false},
        {"l2_miss", COLUMN_NUMBER, false}, {"kind", COLUMN_TEXT, false},
        {"used", COLUMN_SHARE, true},      {"pattern", COLUMN_TEXT, true},
        {"data", COLUMN_TEXT, false},      {"from", COLUMN_TEXT, false}};
    Table *table = report_add_view(report, "", columns, G_N_ELEMENTS(columns));
    for (size_t i = 0; i < MIN(summary->rows->len, limit); i++) {
        const DataRow *row = &g_array_index(summary->rows, DataRow, i);
        if (!has_counts(row) ||
            (limit != SIZE_MAX && share_of(summary, row) < 0.1 &&
             row->counts[DATA_LAST_LEVEL] * 1000 <= summary->all.sum.counts[DATA_LAST_LEVEL]))
            continue;
        g_autofree char *title = data_title(row->object, row->field);
        g_autofree char *place = data_place(row->object);
        table_add_real(table, share_of(summary, row));
        add_counts(row, table);
        table_add_text(table, data_name_pattern(row->counts));
        table_add_text(table, title);
        table_add_text(table, place);
    }
    table_add_real(table, 100);
    add_counts(&summary->all.sum, table);
    table_add_text(table, "");
    table_add_text(table, "all data");
    table_end_row(table);
    table_set_tone(table, TONE_STRONG);
}

/* Spreadsheets and JSON need a name of its own for each column. */
static void add_curve_columns(const DataSummary *summary, size_t count, Table *table, bool is_view)
{
    for (size_t i = 0; i < count; i++) {
        const DataObject *object = g_array_index(summary->objects, DataTotal, i).sum.object;
        g_autofree char *title = data_title(object, "");
        g_autofree char *place = data_place(object);
        g_autofree char *name =
            is_view ? g_strdup(title)
                    : g_strdup_printf("%zu: %s%s%s", i + 1, title, *place ? ", " : "", place);
        table_add_column(table, (Column){name, COLUMN_NUMBER, i > 0});
    }
}

/* The first is that of all data. */
static const DataTotal *curve_at(const DataSummary *summary, size_t index)
{
    return index > 0 ? &g_array_index(summary->objects, DataTotal, index - 1) : &summary->all;
}

static void add_curve_cells(const DataSummary *summary, size_t count, size_t size, Table *table)
{
    for (size_t i = 0; i <= count; i++)
        table_add_number(table, data_size_is_known(summary, curve_at(summary, i), size)
                                    ? curve_at(summary, i)->misses[size]
                                    : NO_NUMBER);
}

static bool has_unknown_size(const DataSummary *summary)
{
    for (size_t i = 0; i <= MIN(summary->objects->len, MOST_CURVES); i++)
        for (size_t size = 0; size < SAMPLED_SIZE_COUNT; size++)
            if (!data_size_is_known(summary, curve_at(summary, i), size))
                return true;
    return false;
}

/* The view leaves out a size that is no better than the one before. */
static void add_sizes(const DataSummary *summary, Report *report)
{
    static const Column columns[] = {{"bytes", COLUMN_NUMBER, false},
                                     {"misses", COLUMN_NUMBER, false}};
    static const Column shown[] = {{"cache", COLUMN_TEXT, false},
                                   {"all data", COLUMN_NUMBER, false}};
    const int64_t *misses = summary->all.misses;
    size_t count = MIN(summary->objects->len, MOST_CURVES);
    Table *table = report_add_data(report, "sizes", columns, G_N_ELEMENTS(columns));
    Table *view =
        report_add_view(report, "Misses in a fully associative cache", shown, G_N_ELEMENTS(shown));
    add_curve_columns(summary, count, table, false);
    add_curve_columns(summary, count, view, true);
    for (size_t size = 0; size < CACHE_SIZE_COUNT; size++) {
        table_add_number(table, (int64_t)SMALLEST_CACHE_SIZE << size);
        add_curve_cells(summary, count, size, table);
        if (size > 0 && !(number_share(misses[size - 1] - misses[size], misses[size - 1]) >=
                          LEAST_FALL_PERCENT))
            continue;
        table_add_text(view, data_name_size(size).text);
        add_curve_cells(summary, count, size, view);
    }
}

static void add_advice(const DataSummary *summary, Report *report)
{
    Table *table = report_add_data(report, "advice", NULL, 0);
    table_add_text_columns(table, NAMES("kind", "name", "file"));
    table_add_column(table, (Column){"line", COLUMN_NUMBER, false});
    table_add_text_columns(table, NAMES("advice"));
    g_autoptr(GArray) found = advice_find(summary);
    for (size_t i = 0; i < found->len; i++) {
        const Advice *advice = &g_array_index(found, Advice, i);
        table_add_text(table, advice->kind);
        table_add_text(table, advice->object->name);
        table_add_text(table, advice->object->file);
        table_add_number(table, advice->object->line != 0 ? advice->object->line : NO_NUMBER);
        table_add_text(table, advice->text);
        report_add_note(report, "%s", advice->text);
    }
}

static void add_gaps(const DataSummary *summary, Report *report)
{
    double without_lines = 0;
    double without_type = 0;
    for (size_t i = 0; i < summary->objects->len; i++) {
        const DataRow *row = &g_array_index(summary->objects, DataTotal, i).sum;
        const DataObject *object = row->object;
        bool is_other = strcmp(object->name, DATA_OF_OTHER_MEMORY) == 0;
        if (!is_other && object->line == 0 && !g_str_has_prefix(object->name, DATA_OF_FRAME) &&
            (*object->name != '{' || *object->file))
            without_lines += share_of(summary, row);
        else if (is_other || (object->type == 0 && g_str_has_prefix(object->name, DATA_OF_HEAP)))
            without_type += share_of(summary, row);
    }
    if (*summary->profile->language)
        return;
    if (without_lines >= NOTED_PERCENT)
        report_add_note(report,
                        "%.0f%% of the misses are in the data of code with no debug information. "
                        "Built with -g, it would have names, lines, types and fields.",
                        without_lines);
    if (without_type >= NOTED_PERCENT)
        report_add_note(report,
                        "%.0f%% of the misses are in memory with no one type, such as bytes, or "
                        "the pool of an allocator of the program's own. To see the objects in a "
                        "pool, build it with -g and have it call malloc for each.",
                        without_type);
}

void data_report(const DataSummary *summary, size_t limit, size_t view_limit, Report *report)
{
    add_table(summary, limit, report);
    add_view(summary, view_limit, report);
    add_sizes(summary, report);
    add_advice(summary, report);
    if (has_unknown_size(summary))
        report_add_note(report, "A size is empty where its sample is too small. For exact ones, "
                                "which take longer, profile with --data --phase=.");
    add_gaps(summary, report);
}
