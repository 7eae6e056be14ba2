#include "store/history/widen.h"

#include "base/csv_field.h"
#include "store/history/embedded_cells.h"
#include "store/history/raw_row.h"

#include <csv.h>

typedef struct {
    const HistoryLayout *wide;
    size_t first_new;     /* in `wide` */
    HistoryLayout layout; /* of the latest header, with its new columns */
    size_t old_count;     /* of that header's columns */
    size_t status_column, command_column;
    Result blank;
    RawRow row;
    GString *line;    /* the row as it will be */
    GString *command; /* holds the text of its embedded cells */
} Widener;

static void append_slice(GString *line, Slice text)
{
    g_string_append_len(line, text.start, (gssize)text.length);
}

/* `widener->layout` is the row's own. */
static void widen_header(Widener *widener)
{
    HistoryLayout *layout = &widener->layout;
    widener->old_count = layout->column_count;
    append_slice(widener->line, widener->row.text);
    for (size_t i = widener->first_new; i < widener->wide->column_count; i++) {
        const char *name = history_layout_column_name(widener->wide, i);
        if (history_layout_add_column(layout, name))
            csv_field_append(g_string_append_c(widener->line, layout->separator), name);
    }
    widener->status_column = history_layout_find(layout, "status");
    widener->command_column = history_layout_find(layout, "command");
}

/* Files joined with `cat` repeat the header, and perhaps with other columns. */
static bool take_header(Widener *widener)
{
    g_autofree char *status = raw_cell_text(raw_row_cell(&widener->row, widener->status_column));
    HistoryLayout layout;
    if (status_find(status) != STATUS_COUNT ||
        !history_layout_read(widener->row.text, "", &layout, NULL) || layout.header_line != 1 ||
        layout.separator != widener->layout.separator)
        return false;
    widener->layout = layout;
    return true;
}

/* Empty cells after a torn row would pass it off as whole. */
static bool is_whole(const Widener *widener)
{
    for (size_t i = widener->row.cells->len; i < widener->old_count; i++)
        if (!history_layout_may_be_left_out(&widener->layout, i))
            return false;
    return true;
}

static bool has_value(const Result *row, const ResultField *field)
{
    if (!embedded_cells_may_hold(field))
        return false;
    Cell cell = result_get(row, field);
    return field->type == FIELD_NUMBER ? cell.number != NO_NUMBER : *cell.text != '\0';
}

static Slice old_cell(const Widener *widener, size_t column)
{
    return column < widener->old_count ? raw_row_cell(&widener->row, column) : slice_of("");
}

/* False if there are none, or if one would overwrite a cell, or has no column under this header. */
static bool take_embedded_cells(Widener *widener, Result *embedded)
{
    Slice cell = old_cell(widener, widener->command_column);
    if (!slice_contains(cell, EMBEDDED_CELL_LEAD))
        return false;
    g_autofree char *command = raw_cell_text(cell);
    *embedded = widener->blank;
    embedded->command = command;
    embedded_cells_split(embedded, widener->command);
    if (strcmp(embedded->command, command) == 0)
        return false;
    size_t unplaced = 0;
    for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
        unplaced += has_value(embedded, &result_fields[i]);
    for (size_t i = 0; i < widener->layout.column_count; i++) {
        Slice target = old_cell(widener, i);
        unplaced -= has_value(embedded, widener->layout.fields[i]) &&
                    (target.length == 0 || slice_equals(target, "\"\""));
    }
    return unplaced == 0;
}

static void append_command(GString *line, const char *command, bool is_quoted)
{
    if (!is_quoted) {
        g_string_append(line, command);
        return;
    }
    size_t start = line->len;
    size_t most = 2 * strlen(command) + 2;
    g_string_set_size(line, start + most);
    g_string_truncate(line, start + csv_write(line->str + start, most, command, strlen(command)));
}

static void widen_row(Widener *widener)
{
    const HistoryLayout *layout = &widener->layout;
    const RawRow *row = &widener->row;
    GString *line = widener->line;
    Result embedded;
    bool moves_cells = take_embedded_cells(widener, &embedded);
    for (size_t i = 0; i < layout->column_count; i++) {
        const ResultField *field = layout->fields[i];
        if (i > 0)
            g_string_append_c(line, layout->separator);
        if (moves_cells && i == widener->command_column)
            append_command(line, embedded.command, raw_cell_is_quoted(old_cell(widener, i)));
        else if (moves_cells && has_value(&embedded, field))
            cell_append_csv(line, result_field_column_type(field), result_get(&embedded, field));
        else
            append_slice(line, old_cell(widener, i));
    }
    /* Cells that had no column must not come under a new one. */
    for (size_t i = widener->old_count; i < row->cells->len; i++)
        append_slice(g_string_append_c(line, layout->separator), raw_row_cell(row, i));
}

static bool copy_rows(Widener *widener, Slice *rest, FILE *stream)
{
    for (bool is_first = true; rest->length > 0; is_first = false) {
        if (!raw_row_take(&widener->row, rest, widener->layout.separator))
            return false;
        g_string_truncate(widener->line, 0);
        if (is_first || take_header(widener))
            widen_header(widener);
        else if (widener->row.cells->len > 1 && is_whole(widener))
            widen_row(widener);
        else
            append_slice(widener->line, widener->row.text);
        append_slice(widener->line, widener->row.line_end);
        fwrite(widener->line->str, 1, widener->line->len, stream);
    }
    return true;
}

bool history_widen(Slice text, const char *path, const HistoryLayout *narrow,
                   const HistoryLayout *wide, FILE *stream, GError **error)
{
    g_autoptr(GString) line = g_string_new("");
    g_autoptr(GString) command = g_string_new("");
    Widener widener = {.wide = wide,
                       .first_new = narrow->column_count,
                       .layout = *narrow,
                       .blank = result_blank(),
                       .line = line,
                       .command = command};
    raw_row_init(&widener.row);
    Slice rest = slice_skip(text, narrow->header_offset);
    fwrite(text.start, 1, narrow->header_offset, stream);
    bool is_copied = copy_rows(&widener, &rest, stream);
    raw_row_clear(&widener.row);
    if (is_copied)
        return true;
    char line_end = narrow->line_end[strlen(narrow->line_end) - 1];
    return error_set_at(error, path,
                        1 + slice_count(slice_between(text.start, rest.start), line_end),
                        "a quote is never closed; mend it");
}
