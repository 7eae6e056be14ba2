#include "model/table/report.h"

static void free_table(void *table)
{
    table_free(table);
}

Report *report_new(void)
{
    Report *report = g_new(Report, 1);
    report->data = g_ptr_array_new_with_free_func(free_table);
    report->view = g_ptr_array_new_with_free_func(free_table);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->data);
    g_ptr_array_unref(report->view);
    g_free(report);
}

Table *report_add_data(Report *report, const char *name, const Column *columns, size_t count)
{
    Table *table = table_new(name, columns, count);
    g_ptr_array_add(report->data, table);
    return table;
}

Table *report_add_view(Report *report, const char *heading, const Column *columns, size_t count)
{
    Table *table = table_new(heading, columns, count);
    g_ptr_array_add(report->view, table);
    return table;
}

void report_add_note(Report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    report_add_view(report, note, NULL, 0);
}

void report_take(Report *report, Report *more)
{
    g_ptr_array_extend_and_steal(report->data, g_ptr_array_ref(more->data));
    g_ptr_array_extend_and_steal(report->view, g_ptr_array_ref(more->view));
}
