#include "store/history/reader.h"

#include "store/history/csv_rows.h"
#include "store/history/row.h"

/* A row whose date waits for another to show whether the day or the month comes first. */
typedef struct {
    Result *row;
    CellDate date;
} Undated;

typedef struct {
    ResultSink *sink;
    void *context;
    HistoryLayout layout;
    RowDecoder decoder;

    DateOrder order; /* DATE_ORDER_COUNT until a date settles it */
    GArray *undated;
    size_t first_undated_line;
} Reader;

static void clear_undated(void *undated)
{
    g_free(((Undated *)undated)->row);
}

static bool settle_order(Reader *reader, DateOrder order, GError **error)
{
    if (reader->order != DATE_ORDER_COUNT && reader->order != order)
        return error_set(error, "the day and the month stand in another order than in earlier "
                                "rows; write dates as 2026-12-05 03:00:00");
    reader->order = order;
    for (size_t i = 0; i < reader->undated->len; i++) {
        Undated *undated = &g_array_index(reader->undated, Undated, i);
        undated->row->time_utc = undated->date.under[order];
        if (!reader->sink(undated->row, reader->context, error))
            return false;
    }
    g_array_set_size(reader->undated, 0);
    return true;
}

static bool deliver(Reader *reader, Result *row, CellDate date, size_t line, GError **error)
{
    int64_t day_first = date.under[DAY_FIRST];
    int64_t month_first = date.under[MONTH_FIRST];
    if (day_first != month_first && (day_first == NO_NUMBER || month_first == NO_NUMBER) &&
        !settle_order(reader, day_first == NO_NUMBER ? MONTH_FIRST : DAY_FIRST, error))
        return false;
    if (day_first != month_first && reader->order == DATE_ORDER_COUNT) {
        if (reader->undated->len == 0)
            reader->first_undated_line = line;
        Undated undated = {result_copy(row), date};
        g_array_append_val(reader->undated, undated);
        return true;
    }
    row->time_utc = reader->order == MONTH_FIRST ? month_first : day_first;
    return reader->sink(row, reader->context, error);
}

/* Files joined with `cat` repeat the header, and perhaps with other columns. For any other row,
 * `error` stays. */
static bool take_header(Reader *reader, const CsvRow *row, GError **error)
{
    HistoryLayout layout = reader->layout;
    layout.column_count = MIN(row->cell_count, HISTORY_COLUMN_LIMIT);
    for (size_t i = 0; i < layout.column_count; i++) {
        Slice name = row->cells[i];
        slice_take_prefix(&name, "\xEF\xBB\xBF");
        history_layout_name_column(&layout, i, name);
    }
    if (!history_layout_is_usable(&layout))
        return false;
    g_clear_error(error);
    const char *repeated = history_layout_find_repeated(&layout);
    if (repeated)
        return error_set(error, HISTORY_REPEATED_COLUMN, repeated);
    reader->layout = layout;
    row_decoder_clear(&reader->decoder);
    row_decoder_init(&reader->decoder, &reader->layout);
    return true;
}

static bool check_length(const HistoryLayout *layout, const CsvRow *row, GError **error)
{
    if (row->filled_count > layout->column_count)
        return error_set(error,
                         "the row has %zu cells, but the header has %zu; quote any cell "
                         "that holds the separator",
                         row->filled_count, layout->column_count);
    for (size_t i = row->cell_count; i < layout->column_count; i++)
        if (!history_layout_may_be_left_out(layout, i) || (layout->fields[i] && !row->has_line_end))
            return error_set(error,
                             "the row stops after %zu of %zu cells; if it is a torn row, a "
                             "totals row or a note, remove it",
                             row->cell_count, layout->column_count);
    return true;
}

static bool read_row(const CsvRow *cells, void *context, GError **error)
{
    Reader *reader = context;
    if (cells->filled_count == 1 && slice_starts_with(cells->cells[0], "# "))
        return true;
    Result row;
    CellDate date;
    CsvRow under_header = *cells;
    under_header.cell_count = MIN(cells->cell_count, reader->layout.column_count);
    if (check_length(&reader->layout, cells, error) &&
        row_decode(&reader->decoder, &under_header, &row, &date, error))
        return deliver(reader, &row, date, cells->line, error);
    return take_header(reader, cells, error);
}

bool history_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autofree Reader *reader = g_new0(Reader, 1);
    if (!history_layout_read(input_peek(input), input_name(input), &reader->layout, error))
        return false;
    g_autoptr(GArray) undated = reader->undated = g_array_new(FALSE, FALSE, sizeof(Undated));
    g_array_set_clear_func(undated, clear_undated);
    reader->sink = sink;
    reader->context = context;
    reader->order = DATE_ORDER_COUNT;
    row_decoder_init(&reader->decoder, &reader->layout);
    bool whole = csv_rows_read(input, &reader->layout, read_row, reader, error);
    row_decoder_clear(&reader->decoder);
    if (whole && undated->len > 0)
        return error_set_at(error, input_name(input), reader->first_undated_line,
                            "no date in the file shows whether the day or the month comes first; "
                            "write dates as 2026-12-05 03:00:00");
    return whole;
}
