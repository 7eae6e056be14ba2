#include "store/history/raw_row.h"

void raw_row_init(RawRow *row)
{
    *row = (RawRow){.cells = g_array_new(FALSE, FALSE, sizeof(Slice))};
}

void raw_row_clear(RawRow *row)
{
    g_array_unref(row->cells);
}

/* NULL if its quote is never closed. As in libcsv, only a cell's first quote opens one. */
static const char *find_cell_end(const char *next, const char *end, char separator)
{
    while (next < end && *next != separator && (*next == ' ' || *next == '\t'))
        next++;
    while (next < end && *next == '"') {
        next = memchr(next + 1, '"', (size_t)(end - next - 1));
        if (!next)
            return NULL;
        next++;
    }
    while (next < end && *next != separator && *next != '\n' && *next != '\r')
        next++;
    return next;
}

bool raw_row_take(RawRow *row, Slice *rest, char separator)
{
    const char *end = rest->start + rest->length;
    const char *stop = NULL;
    g_array_set_size(row->cells, 0);
    do {
        const char *start = stop ? stop + 1 : rest->start;
        stop = find_cell_end(start, end, separator);
        if (!stop)
            return false;
        Slice cell = slice_between(start, stop);
        g_array_append_val(row->cells, cell);
    } while (stop < end && *stop == separator);
    row->text = slice_between(rest->start, stop);
    *rest = slice_between(stop, end);
    slice_take_prefix(rest, "\r");
    slice_take_prefix(rest, "\n");
    row->line_end = slice_between(stop, rest->start);
    return true;
}

Slice raw_row_cell(const RawRow *row, size_t column)
{
    return column < row->cells->len ? g_array_index(row->cells, Slice, column) : slice_of("");
}

bool raw_cell_is_quoted(Slice cell)
{
    cell = slice_trim(cell);
    return cell.length >= 2 && cell.start[0] == '"' && cell.start[cell.length - 1] == '"';
}

char *raw_cell_text(Slice cell)
{
    cell = slice_trim(cell);
    if (!raw_cell_is_quoted(cell))
        return slice_copy(cell);
    GString *text = g_string_new_len(cell.start + 1, (gssize)cell.length - 2);
    g_string_replace(text, "\"\"", "\"", 0);
    return g_strstrip(g_string_free(text, FALSE));
}
