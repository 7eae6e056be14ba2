#include "model/table/table.h"

#include "base/csv_field.h"
#include "base/text.h"
#include "base/timestamp.h"

#include <inttypes.h>
#include <math.h>

Table *table_new(const char *name, const Column *columns, size_t column_count)
{
    Table *table = g_new(Table, 1);
    table->strings = g_string_chunk_new(4096);
    table->name = g_string_chunk_insert(table->strings, name);
    table->footnote = "";
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    table->cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    table->tones = g_array_new(FALSE, TRUE, sizeof(Tone));
    for (size_t i = 0; i < column_count; i++)
        table_add_column(table, columns[i]);
    return table;
}

void table_free(Table *table)
{
    if (!table)
        return;
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_array_unref(table->tones);
    g_string_chunk_free(table->strings);
    g_free(table);
}

void table_add_column(Table *table, Column column)
{
    column.name = g_string_chunk_insert(table->strings, column.name);
    g_array_append_val(table->columns, column);
}

void table_add_text_columns(Table *table, const char *const *names)
{
    for (; *names; names++)
        table_add_column(table, (Column){*names, COLUMN_TEXT, false});
}

void table_set_footnote(Table *table, const char *lead, const char *text)
{
    g_autofree char *footnote = g_strconcat(lead, text, NULL);
    table->footnote = g_string_chunk_insert(table->strings, footnote);
}

static bool is_real(ColumnType type)
{
    return type == COLUMN_SHARE || type == COLUMN_PERCENT || type == COLUMN_REAL;
}

bool column_is_text(const Column *column)
{
    return column->type == COLUMN_TEXT || column->type == COLUMN_COUNTERS;
}

static const Column *next_column(const Table *table)
{
    return table_column(table, table->cells->len % table->columns->len);
}

void table_add_text(Table *table, const char *text)
{
    g_assert(column_is_text(next_column(table)));
    Cell cell = {.text = text_is_empty(text) ? "" : g_string_chunk_insert(table->strings, text)};
    g_array_append_val(table->cells, cell);
}

void table_add_number(Table *table, int64_t number)
{
    g_assert(!column_is_text(next_column(table)) && !is_real(next_column(table)->type));
    Cell cell = {.number = number};
    g_array_append_val(table->cells, cell);
}

void table_add_real(Table *table, double real)
{
    g_assert(is_real(next_column(table)->type));
    Cell cell = {.real = real};
    g_array_append_val(table->cells, cell);
}

void table_add_cell(Table *table, Cell cell)
{
    if (column_is_text(next_column(table)))
        table_add_text(table, cell.text);
    else
        g_array_append_val(table->cells, cell);
}

void table_add_change_columns(Table *table)
{
    table_add_column(table, (Column){"before", COLUMN_NUMBER, false});
    table_add_column(table, (Column){"after", COLUMN_NUMBER, false});
    table_add_column(table, (Column){"change", COLUMN_CHANGE, false});
    table_add_column(table, (Column){"percent", COLUMN_PERCENT, false});
}

void table_add_change(Table *table, int64_t before, int64_t after)
{
    bool has_both = before != NO_NUMBER && after != NO_NUMBER;
    table_add_number(table, before);
    table_add_number(table, after);
    table_add_number(table, has_both ? number_difference(before, after) : NO_NUMBER);
    table_add_real(table, has_both ? number_percent_change(before, after) : (double)NAN);
}

void table_end_row(Table *table)
{
    while (table->cells->len % table->columns->len != 0) {
        if (column_is_text(next_column(table)))
            table_add_text(table, NULL);
        else if (is_real(next_column(table)->type))
            table_add_real(table, (double)NAN);
        else
            table_add_number(table, NO_NUMBER);
    }
}

void table_set_tone(Table *table, Tone tone)
{
    g_array_set_size(table->tones, (guint)table_row_count(table));
    g_array_index(table->tones, Tone, table->tones->len - 1) = tone;
}

size_t table_row_count(const Table *table)
{
    return table->columns->len > 0 ? table->cells->len / table->columns->len : 0;
}

const Column *table_column(const Table *table, size_t column)
{
    return &g_array_index(table->columns, Column, column);
}

Cell table_cell(const Table *table, size_t row, size_t column)
{
    return g_array_index(table->cells, Cell, row * table->columns->len + column);
}

Tone table_tone(const Table *table, size_t row)
{
    return row < table->tones->len ? g_array_index(table->tones, Tone, row) : TONE_PLAIN;
}

void cell_append_csv(GString *line, ColumnType type, Cell cell)
{
    NumberText digits = {""};
    if (type == COLUMN_TEXT || type == COLUMN_COUNTERS) {
        g_autofree char *printable = text_printable(slice_of(cell.text));
        csv_field_append(line, printable);
    } else if (is_real(type)) {
        /* Two decimals: a German spreadsheet reads three as a group of thousands. */
        if (isfinite(cell.real))
            g_snprintf(digits.text, sizeof digits.text, "%.2f",
                       fabs(cell.real) < 0.005 ? 0 : cell.real);
    } else if (cell.number != NO_NUMBER) {
        if (type == COLUMN_TIME)
            g_string_append(line, timestamp_format(cell.number).text);
        else
            digits = number_plain(cell.number);
    }
    g_string_append(line, digits.text);
}

char *cell_display(ColumnType type, Cell cell)
{
    if (type == COLUMN_TEXT || type == COLUMN_COUNTERS)
        return text_printable(slice_of(cell.text));
    if (is_real(type) ? !isfinite(cell.real) : cell.number == NO_NUMBER)
        return g_strdup("");
    switch (type) {
    case COLUMN_TIME:
        return g_strdup(timestamp_format(cell.number).text);
    case COLUMN_SHARE:
        return g_strdup_printf("%.2f%%", cell.real);
    case COLUMN_PERCENT:
        return g_strdup_printf("%+.2f%%", cell.real);
    case COLUMN_REAL:
        return g_strdup_printf("%.2f", cell.real);
    default:
        return g_strconcat(type == COLUMN_CHANGE && cell.number > 0 ? "+" : "",
                           number_grouped(cell.number).text, NULL);
    }
}
