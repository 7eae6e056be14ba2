#include "store/history/reader.h"

#include "store/history/plain_line.h"
#include "store/history/row.h"

#include <csv.h>

enum { ROW_SIZE_LIMIT = 16 << 20 };

/* A row whose date waits for another to show whether the day or the month comes first. */
typedef struct {
    Result *row;
    CellDate date;
} Undated;

typedef struct {
    ResultSink *sink;
    void *context;
    GError *error;
    HistoryLayout layout;
    RowDecoder decoder;

    size_t line;     /* the one being parsed */
    size_t row_line; /* the one on which this row began */
    size_t row_bytes;
    bool libcsv_is_in_row;
    GString *text; /* this row's cells, each with a NUL */
    Slice cells[HISTORY_COLUMN_LIMIT];
    size_t cell_count;
    size_t filled_count; /* the cells up to the last that is not empty */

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

static bool deliver(Reader *reader, Result *row, CellDate date, GError **error)
{
    int64_t day_first = date.under[DAY_FIRST];
    int64_t month_first = date.under[MONTH_FIRST];
    if (day_first != month_first && (day_first == NO_NUMBER || month_first == NO_NUMBER) &&
        !settle_order(reader, day_first == NO_NUMBER ? MONTH_FIRST : DAY_FIRST, error))
        return false;
    if (day_first != month_first && reader->order == DATE_ORDER_COUNT) {
        if (reader->undated->len == 0)
            reader->first_undated_line = reader->row_line;
        Undated undated = {result_copy(row), date};
        g_array_append_val(reader->undated, undated);
        return true;
    }
    row->time_utc = reader->order == MONTH_FIRST ? month_first : day_first;
    return reader->sink(row, reader->context, error);
}

/* Files joined with `cat` repeat the header, and perhaps with other columns. */
static bool take_header(Reader *reader)
{
    HistoryLayout layout = reader->layout;
    layout.column_count = MIN(reader->cell_count, HISTORY_COLUMN_LIMIT);
    for (size_t i = 0; i < layout.column_count; i++) {
        Slice name = reader->cells[i];
        slice_take_prefix(&name, "\xEF\xBB\xBF");
        history_layout_name_column(&layout, i, name);
    }
    if (!history_layout_is_usable(&layout))
        return false;
    reader->layout = layout;
    row_decoder_clear(&reader->decoder);
    row_decoder_init(&reader->decoder, &reader->layout);
    return true;
}

/* Some programs leave out the empty cells at the end of a line. */
static bool check_length(const Reader *reader, bool is_terminated, GError **error)
{
    const HistoryLayout *layout = &reader->layout;
    if (reader->filled_count > layout->column_count)
        return error_set(error,
                         "the row has %zu cells, but the header has %zu; quote any cell "
                         "that holds the separator",
                         reader->filled_count, layout->column_count);
    for (size_t i = reader->cell_count; i < layout->column_count; i++)
        if (layout->fields[i] && (!is_terminated || layout->fields[i]->type != FIELD_TEXT))
            return error_set(error,
                             "the row stops after %zu of %zu cells; if it is a torn row, a "
                             "totals row or a note, remove it",
                             reader->cell_count, layout->column_count);
    return true;
}

static bool read_row(Reader *reader, bool is_terminated, GError **error)
{
    size_t count = MIN(reader->cell_count, HISTORY_COLUMN_LIMIT);
    if (reader->filled_count == 0 ||
        (reader->filled_count == 1 && slice_starts_with(reader->cells[0], "# ")))
        return true;
    Result row;
    CellDate date;
    if (check_length(reader, is_terminated, error) &&
        row_decode(&reader->decoder, reader->cells, MIN(count, reader->layout.column_count), &row,
                   &date, error))
        return deliver(reader, &row, date, error);
    if (!take_header(reader))
        return false;
    g_clear_error(error);
    return true;
}

static void on_cell(void *bytes, size_t length, void *data)
{
    Reader *reader = data;
    Slice cell = slice_trim((Slice){bytes, length});
    if (reader->cell_count < HISTORY_COLUMN_LIMIT) {
        size_t end = reader->text->len;
        /* g_string_append_len would be a call for each cell, and a third of the time. */
        if (end + cell.length + 1 >= reader->text->allocated_len)
            g_string_set_size(reader->text, end + cell.length + 1);
        memcpy(reader->text->str + end, cell.start, cell.length);
        reader->text->str[end + cell.length] = '\0';
        reader->text->len = end + cell.length + 1;
        reader->cells[reader->cell_count].length = cell.length;
    }
    reader->cell_count++;
    if (cell.length > 0)
        reader->filled_count = reader->cell_count;
}

static void end_row(Reader *reader, bool is_terminated)
{
    if (!reader->error)
        read_row(reader, is_terminated, &reader->error);
    reader->cell_count = reader->filled_count = reader->row_bytes = 0;
    g_string_truncate(reader->text, 0);
}

static void on_row(int terminator, void *data)
{
    Reader *reader = data;
    const char *next = reader->text->str;
    for (size_t i = 0; i < MIN(reader->cell_count, HISTORY_COLUMN_LIMIT);
         next += reader->cells[i++].length + 1)
        reader->cells[i].start = next;
    reader->libcsv_is_in_row = false;
    end_row(reader, terminator != -1);
}

/* `line` is a whole row with its line end. False if it needs libcsv. */
static bool take_plain_line(Reader *reader, Slice line)
{
    size_t length = line.length - 1 - (line.length > 1 && line.start[line.length - 2] == '\r');
    char *copy = g_string_set_size(reader->text, line.length + sizeof(uint64_t))->str;
    memcpy(copy, line.start, length);
    size_t count = plain_line_split(copy, length, reader->layout.separator, reader->cells,
                                    HISTORY_COLUMN_LIMIT);
    if (count == 0) {
        g_string_truncate(reader->text, 0);
        return false;
    }
    for (reader->cell_count = count; count > 0 && reader->cells[count - 1].length == 0;)
        count--;
    reader->filled_count = count;
    end_row(reader, true);
    return true;
}

/* The line end goes in by itself, so that a row which ends there is known to be the last. */
static void feed_libcsv(Reader *reader, struct csv_parser *parser, Slice piece)
{
    size_t body = piece.length;
    while (body > 0 && (piece.start[body - 1] == '\r' || piece.start[body - 1] == '\n'))
        body--;
    size_t taken = csv_parse(parser, piece.start, body, on_cell, on_row, reader);
    reader->libcsv_is_in_row |= body > 0;
    if (taken == body)
        taken +=
            csv_parse(parser, piece.start + body, piece.length - body, on_cell, on_row, reader);
    if (taken < piece.length && !reader->error)
        error_set(&reader->error, "a quote is out of place or not closed; quote the whole cell, "
                                  "and double the quotes in it");
}

/* Line by line, as libcsv itself counts no lines. */
static void feed(Reader *reader, struct csv_parser *parser, Slice bytes)
{
    char line_end = reader->layout.line_end[strlen(reader->layout.line_end) - 1];
    while (bytes.length > 0 && !reader->error) {
        const char *end = memchr(bytes.start, line_end, bytes.length);
        Slice piece = end ? slice_between(bytes.start, end + 1) : bytes;
        if (reader->row_bytes == 0)
            reader->row_line = reader->line;
        if (reader->row_bytes > 0 || slice_trim(piece).length > 0)
            reader->row_bytes += piece.length;
        if (reader->row_bytes > ROW_SIZE_LIMIT)
            error_set(&reader->error,
                      "the row is longer than the limit of 16 MiB; is a quote not closed?");
        else if (reader->libcsv_is_in_row || !end || !take_plain_line(reader, piece))
            feed_libcsv(reader, parser, piece);
        reader->line += end != NULL;
        bytes = slice_skip(bytes, piece.length);
    }
}

static bool parse(Reader *reader, struct csv_parser *parser, Input *input, GError **error)
{
    size_t header_size = reader->layout.body_offset;
    for (Slice bytes; !reader->error && input_next_bytes(input, &bytes); header_size = 0)
        feed(reader, parser, slice_skip(bytes, header_size));
    if (!reader->error && !input_check(input, reader->line - 1, error))
        return false;
    if (!reader->error && csv_fini(parser, on_cell, on_row, reader) != 0)
        error_set(&reader->error, "a quote is not closed; if the last row is torn, remove it");
    if (reader->error)
        return error_set_at(error, input_name(input), reader->row_line, "%s",
                            reader->error->message);
    if (reader->undated->len > 0)
        return error_set_at(error, input_name(input), reader->first_undated_line,
                            "no date in the file shows whether the day or the month comes first; "
                            "write dates as 2026-12-05 03:00:00");
    return true;
}

bool history_read(Input *input, ResultSink *sink, void *context, GError **error)
{
    g_autofree Reader *reader = g_new0(Reader, 1);
    if (!history_layout_read(input_peek(input), input_name(input), &reader->layout, error))
        return false;
    g_autoptr(GString) text = g_string_new("");
    reader->text = text;
    g_autoptr(GArray) undated = reader->undated = g_array_new(FALSE, FALSE, sizeof(Undated));
    g_array_set_clear_func(undated, clear_undated);
    reader->sink = sink;
    reader->context = context;
    reader->line = reader->layout.header_line + 1;
    reader->order = DATE_ORDER_COUNT;
    row_decoder_init(&reader->decoder, &reader->layout);

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)reader->layout.separator);
    csv_set_blk_size(&parser, 64 << 10);
    bool whole = parse(reader, &parser, input, error);
    csv_free(&parser);
    row_decoder_clear(&reader->decoder);
    g_clear_error(&reader->error);
    return whole;
}
