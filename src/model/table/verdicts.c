#include "model/table/verdicts.h"

#define NAME "verdicts"

Table *verdicts_add(Report *report)
{
    Table *table = report_add_data(report, NAME, NULL, 0);
    table_add_text_columns(table, NAMES("benchmark", "result", "message", "file"));
    table_add_column(table, (Column){"line", COLUMN_NUMBER, false});
    return table;
}

Table *verdicts_find(const Report *report)
{
    for (size_t i = 0; i < report->data->len; i++)
        if (strcmp(((const Table *)report->data->pdata[i])->name, NAME) == 0)
            return report->data->pdata[i];
    g_assert_not_reached();
}

void verdicts_add_error(Report *report, const char *name, const char *message)
{
    Table *table = verdicts_find(report);
    table_add_text(table, name);
    table_add_text(table, RESULT_ERROR);
    table_add_text(table, message);
    table_end_row(table);
}
