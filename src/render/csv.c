#include "render/render.h"

static void write_line(FILE *stream, GString *line)
{
    line->str[line->len - 1] = '\n';
    fwrite(line->str, 1, line->len, stream);
    g_string_truncate(line, 0);
}

void render_csv_header(FILE *stream, const Table *table)
{
    g_autoptr(GString) line = g_string_new("");
    for (size_t column = 0; column < table->columns->len; column++) {
        cell_append_csv(line, COLUMN_TEXT, (Cell){.text = table_column(table, column)->name});
        g_string_append_c(line, ',');
    }
    write_line(stream, line);
}

void render_csv_rows(FILE *stream, const Table *table)
{
    g_autoptr(GString) line = g_string_new("");
    for (size_t row = 0; row < table_row_count(table); row++) {
        for (size_t column = 0; column < table->columns->len; column++) {
            cell_append_csv(line, table_column(table, column)->type,
                            table_cell(table, row, column));
            g_string_append_c(line, ',');
        }
        write_line(stream, line);
    }
}

void render_csv_sparse(FILE *stream, const SparseTable *table)
{
    render_csv_header(stream, table->sample);
    g_autoptr(GString) line = g_string_new("");
    const SparseCell *cell = (const SparseCell *)table->cells->data;
    const SparseCell *end = cell + table->cells->len;
    while (cell < end) {
        for (size_t column = 0; column < table->sample->columns->len; column++) {
            if (cell < end && cell->column == column)
                cell_append_csv(line, table_column(table->sample, column)->type, cell++->value);
            g_string_append_c(line, ',');
        }
        write_line(stream, line);
    }
}

void render_csv(FILE *stream, const Report *report, RenderStyle style G_GNUC_UNUSED)
{
    render_csv_header(stream, report->data->pdata[0]);
    render_csv_rows(stream, report->data->pdata[0]);
}
