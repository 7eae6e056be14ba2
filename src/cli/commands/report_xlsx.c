#include "cli/commands/report_job.h"

#include "analysis/trend/sheet_tables.h"
#include "render/xlsx.h"
#include "store/row_formats.h"

enum { MOST_CHARTED = 30, LARGE_ROW_COUNT = 20000, ROWS_AT_ONCE = 1000 };

/* The raw rows, read a second time so that they need not all be in memory. */
typedef struct {
    const ReportJob *job;
    Workbook *workbook;
    Table *table;
    size_t seen;
    bool has_started;
} RowSheet;

static Table *start_rows(Counters *counters)
{
    Table *table = table_new("rows", NULL, 0);
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (result_fields[i].type != FIELD_COUNTERS)
            table_add_column(table, (Column){result_fields[i].name,
                                             result_field_column_type(&result_fields[i]), false});
    for (GTreeNode *node = g_tree_node_first(counters); node; node = g_tree_node_next(node)) {
        const char *name = g_tree_node_key(node);
        g_autofree char *heading =
            g_strconcat(result_field_find(slice_of(name)) ? "counters." : "", name, NULL);
        table_add_column(table, (Column){heading, COLUMN_NUMBER, false});
    }
    return table;
}

static void flush_rows(RowSheet *sheet)
{
    (sheet->has_started ? xlsx_add_rows : xlsx_add_table)(sheet->workbook, sheet->table);
    sheet->has_started = true;
    table_free(sheet->table);
    sheet->table = start_rows(sheet->job->counters);
}

static bool add_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    RowSheet *sheet = context;
    if (!regex_lets_through(sheet->job->gate->filter, row->benchmark) ||
        sheet->seen++ >= sheet->job->row_count)
        return true;
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        if (result_fields[i].type != FIELD_COUNTERS)
            table_add_cell(sheet->table, result_get(row, &result_fields[i]));
    g_autoptr(Counters) own = counters_new();
    counters_unpack(row->counters, own);
    for (GTreeNode *node = g_tree_node_first(sheet->job->counters); node;
         node = g_tree_node_next(node)) {
        const int64_t *value = g_tree_lookup(own, g_tree_node_key(node));
        table_add_number(sheet->table, value ? *value : NO_NUMBER);
    }
    if (table_row_count(sheet->table) == ROWS_AT_ONCE)
        flush_rows(sheet);
    return true;
}

static int64_t last_shift_time(const Track *track)
{
    return track->shifts->len > 0
               ? track_night(track, track_shift(track, track->shifts->len - 1)->night)->time
               : 0;
}

static int compare_last_shifts(const void *left, const void *right)
{
    int64_t times[] = {last_shift_time(*(const Track *const *)right),
                       last_shift_time(*(const Track *const *)left)};
    return number_compare(&times[0], &times[1]);
}

/* The benchmarks that moved last come first. */
static GPtrArray *choose_charted(const Timeline *timeline)
{
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    g_ptr_array_extend(tracks, timeline->tracks, NULL, NULL);
    g_ptr_array_sort(tracks, compare_last_shifts);
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < tracks->len && names->len < MOST_CHARTED; i++) {
        const Track *track = tracks->pdata[i];
        if (!*track->phase && track->series->len > 0)
            g_ptr_array_add(names, (void *)track->benchmark);
    }
    return names;
}

static void add_metric_sheets(const ReportJob *job, Workbook *workbook)
{
    g_autoptr(GPtrArray) names = timeline_metrics(job->timeline);
    g_autoptr(GPtrArray) tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    for (size_t i = 0; i < names->len; i++) {
        Table *table = sheet_of_metric(job->timeline, names->pdata[i],
                                       settings_flag(job->gate->settings, "phases"));
        if (table)
            g_ptr_array_add(tables, table);
    }
    g_autoptr(GPtrArray) charted = choose_charted(job->timeline);
    xlsx_add_charts(workbook, tables, charted);
    for (size_t i = 0; i < tables->len; i++)
        xlsx_add_table(workbook, tables->pdata[i]);
}

bool report_write_xlsx(const ReportJob *job, GError **error)
{
    Workbook *workbook =
        xlsx_open(output_draft_path(job->output), job->row_count > LARGE_ROW_COUNT, error);
    if (!workbook)
        return false;
    g_autoptr(Table) summary = sheet_summary(job->timeline);
    xlsx_add_table(workbook, summary);
    xlsx_add_table(workbook, job->steps);
    add_metric_sheets(job, workbook);
    RowSheet sheet = {job, workbook, start_rows(job->counters), 0, false};
    bool is_read = input_read_history(job->history, add_row, &sheet, error);
    flush_rows(&sheet);
    table_free(sheet.table);
    return xlsx_close(workbook, job->name, is_read ? error : NULL) && is_read;
}
