#include "cli/commands/report_job.h"

#include "analysis/trend/sheet_tables.h"
#include "analysis/trend/trend_report.h"
#include "render/xlsx.h"

enum { LARGE_ROW_COUNT = 20000, ROWS_AT_ONCE = 1000 };

/* The raw rows, read a second time so that they need not all be in memory. */
typedef struct {
    const ReportJob *job;
    Workbook *workbook;
    Table *table;
    size_t seen;
    bool has_started;
} RowSheet;

static void flush_rows(RowSheet *sheet)
{
    (sheet->has_started ? xlsx_add_rows : xlsx_add_table)(sheet->workbook, sheet->table);
    sheet->has_started = true;
    table_free(sheet->table);
    sheet->table = sheet_rows_new(sheet->job->counters);
}

static bool add_row(const Result *row, void *context, GError **error G_GNUC_UNUSED)
{
    RowSheet *sheet = context;
    if (!regex_filter_keeps(sheet->job->gate->filter, row->benchmark) ||
        sheet->seen++ >= sheet->job->row_count)
        return true;
    sheet_rows_add(sheet->table, row, sheet->job->counters);
    if (table_row_count(sheet->table) == ROWS_AT_ONCE)
        flush_rows(sheet);
    return true;
}

static void add_metric_sheets(const ReportJob *job, Workbook *workbook)
{
    g_autoptr(GPtrArray) tables =
        sheets_of_metrics(job->timeline, settings_flag(job->gate->settings, KEY_phases));
    g_autoptr(GPtrArray) charted = sheets_choose_charted(job->timeline);
    xlsx_add_charts(workbook, tables, charted);
    for (size_t i = 0; i < tables->len; i++)
        xlsx_add_sparse_table(workbook, tables->pdata[i]);
}

static bool write_workbook(const ReportJob *job, GError **error)
{
    Workbook *workbook =
        xlsx_open(output_draft_path(job->output), job->row_count > LARGE_ROW_COUNT, error);
    if (!workbook)
        return false;
    g_autoptr(Table) regressions = sheet_regressions(job->summary);
    xlsx_add_table_under(workbook, job->summary->headline, regressions);
    g_autoptr(Table) overview = sheet_summary(job->summary);
    xlsx_add_table(workbook, overview);
    g_autoptr(Table) steps = trend_steps_table(job->timeline);
    xlsx_add_table(workbook, steps);
    add_metric_sheets(job, workbook);
    RowSheet sheet = {job, workbook, sheet_rows_new(job->counters), 0, false};
    bool is_read = gate_read_history(job->gate, job->history, add_row, &sheet, error);
    flush_rows(&sheet);
    table_free(sheet.table);
    return xlsx_close(workbook, job->name, is_read ? error : NULL) && is_read;
}

ReportWriter *report_find_xlsx_writer(char *const *words G_GNUC_UNUSED,
                                      GError **error G_GNUC_UNUSED)
{
    return write_workbook;
}
