#include "store/history/csv_rows.h"

#include "base/parallel.h"
#include "base/text.h"
#include "store/history/plain_line.h"

#include <csv.h>

enum { ROW_SIZE_LIMIT = 16 << 20, BATCH_SIZE = 256 << 10 };

/* The rows that one thread hands to the other. */
typedef struct {
    GArray *rows;   /* of CsvRow, with `cells` and `counts` not yet set */
    GArray *cells;  /* of Slice, for one row after another */
    GArray *counts; /* of int64_t, likewise */
    GStringChunk *text;
} RowBatch;

typedef struct {
    Input *input;
    char separator, line_end;
    size_t header_size; /* 0 once it is passed */
    struct csv_parser parser;
    RowBatch *batch;
    const char *problem; /* with the current row */

    size_t line; /* the one being parsed */
    CsvRow row;
    size_t row_bytes;
    bool libcsv_is_in_row;
    GString *libcsv_text; /* its cells of this row so far, each with a NUL */
    size_t libcsv_lengths[HISTORY_COLUMN_LIMIT];
} Splitter;

typedef struct {
    const char *path;
    CsvRowSink *sink;
    void *context;
    GError **error;
} Receiver;

static size_t kept_cell_count(const CsvRow *row)
{
    return MIN(row->cell_count, HISTORY_COLUMN_LIMIT);
}

static void end_row(Splitter *splitter, const Slice *cells, const int64_t *counts,
                    bool has_line_end)
{
    CsvRow *row = &splitter->row;
    row->has_line_end = has_line_end;
    if (row->filled_count > 0) {
        g_array_append_vals(splitter->batch->rows, row, 1);
        g_array_append_vals(splitter->batch->cells, cells, (guint)kept_cell_count(row));
        g_array_append_vals(splitter->batch->counts, counts, (guint)kept_cell_count(row));
    }
    *row = (CsvRow){.line = row->line};
    splitter->row_bytes = 0;
}

static void on_cell(void *bytes, size_t length, void *data)
{
    Splitter *splitter = data;
    Slice cell = slice_trim((Slice){bytes, length});
    if (splitter->row.cell_count < HISTORY_COLUMN_LIMIT) {
        GString *text = splitter->libcsv_text;
        size_t end = text->len;
        /* g_string_append_len would be a call for each cell, and a third of the time. */
        if (end + cell.length + 1 >= text->allocated_len)
            g_string_set_size(text, end + cell.length + 1);
        memcpy(text->str + end, cell.start, cell.length);
        text->str[end + cell.length] = '\0';
        text->len = end + cell.length + 1;
        splitter->libcsv_lengths[splitter->row.cell_count] = cell.length;
    }
    splitter->row.cell_count++;
    if (cell.length > 0)
        splitter->row.filled_count = splitter->row.cell_count;
}

static void on_row(int terminator, void *data)
{
    Splitter *splitter = data;
    GString *text = splitter->libcsv_text;
    const char *next =
        g_string_chunk_insert_len(splitter->batch->text, text->str, (gssize)text->len);
    Slice cells[HISTORY_COLUMN_LIMIT];
    int64_t counts[HISTORY_COLUMN_LIMIT];
    for (size_t i = 0; i < kept_cell_count(&splitter->row); next += cells[i++].length + 1) {
        cells[i] = (Slice){next, splitter->libcsv_lengths[i]};
        counts[i] = NO_NUMBER;
    }
    g_string_truncate(text, 0);
    splitter->libcsv_is_in_row = false;
    end_row(splitter, cells, counts, terminator != -1);
}

/* `line` is a whole row with its line end. False if it needs libcsv. */
static bool take_plain_line(Splitter *splitter, Slice line)
{
    G_STATIC_ASSERT((int)PLAIN_LINE_PADDING <= INPUT_PADDING);
    size_t length = line.length - 1 - (line.length > 1 && line.start[line.length - 2] == '\r');
    char *copy = g_string_chunk_insert_len(splitter->batch->text, line.start,
                                           (gssize)(length + PLAIN_LINE_PADDING));
    Slice cells[HISTORY_COLUMN_LIMIT];
    int64_t counts[HISTORY_COLUMN_LIMIT];
    size_t count =
        plain_line_split(copy, length, splitter->separator, cells, counts, HISTORY_COLUMN_LIMIT);
    if (count == 0)
        return false;
    for (splitter->row.cell_count = count; count > 0 && cells[count - 1].length == 0;)
        count--;
    splitter->row.filled_count = count;
    splitter->row.is_known_plain = text_is_utf8(line) && !text_has_direction_mark(line);
    end_row(splitter, cells, counts, true);
    return true;
}

/* The line end goes in by itself, so that a row which ends there is known to be the last. */
static void feed_libcsv(Splitter *splitter, Slice piece)
{
    struct csv_parser *parser = &splitter->parser;
    size_t body = piece.length;
    while (body > 0 && (piece.start[body - 1] == '\r' || piece.start[body - 1] == '\n'))
        body--;
    size_t taken = csv_parse(parser, piece.start, body, on_cell, on_row, splitter);
    splitter->libcsv_is_in_row |= body > 0;
    if (taken == body)
        taken +=
            csv_parse(parser, piece.start + body, piece.length - body, on_cell, on_row, splitter);
    if (taken < piece.length)
        splitter->problem = "a quote is out of place or not closed; quote the whole cell, and "
                            "double the quotes in it";
}

/* Line by line, as libcsv itself counts no lines. */
static void feed(Splitter *splitter, Slice bytes)
{
    while (bytes.length > 0 && !splitter->problem) {
        const char *end = memchr(bytes.start, splitter->line_end, bytes.length);
        Slice piece = end ? slice_between(bytes.start, end + 1) : bytes;
        if (splitter->row_bytes == 0)
            splitter->row.line = splitter->line;
        if (splitter->row_bytes > 0 || slice_trim(piece).length > 0)
            splitter->row_bytes += piece.length;
        if (splitter->row_bytes > ROW_SIZE_LIMIT)
            splitter->problem =
                "the row is longer than the limit of 16 MiB; is a quote not closed?";
        else if (splitter->libcsv_is_in_row || !end || !take_plain_line(splitter, piece))
            feed_libcsv(splitter, piece);
        splitter->line += end != NULL;
        bytes = slice_skip(bytes, piece.length);
    }
}

static bool fill_batch(void *data, void *context)
{
    Splitter *splitter = context;
    RowBatch *batch = splitter->batch = data;
    g_array_set_size(batch->rows, 0);
    g_array_set_size(batch->cells, 0);
    g_array_set_size(batch->counts, 0);
    g_string_chunk_clear(batch->text);
    for (size_t size = 0; size < BATCH_SIZE && !splitter->problem; splitter->header_size = 0) {
        Slice bytes;
        if (!input_next_bytes(splitter->input, &bytes)) {
            if (input_check(splitter->input, 0, NULL) &&
                csv_fini(&splitter->parser, on_cell, on_row, splitter) != 0)
                splitter->problem = "a quote is not closed; if the last row is torn, remove it";
            return false;
        }
        feed(splitter, slice_skip(bytes, splitter->header_size));
        size += bytes.length;
    }
    return !splitter->problem;
}

static bool use_batch(void *data, void *context)
{
    const RowBatch *batch = data;
    const Receiver *receiver = context;
    for (size_t i = 0, first_cell = 0; i < batch->rows->len; i++) {
        CsvRow row = g_array_index(batch->rows, CsvRow, i);
        row.cells = &g_array_index(batch->cells, Slice, first_cell);
        row.counts = &g_array_index(batch->counts, int64_t, first_cell);
        first_cell += kept_cell_count(&row);
        g_autoptr(GError) failure = NULL;
        if (!receiver->sink(&row, receiver->context, &failure))
            return error_set_at(receiver->error, receiver->path, row.line, "%s", failure->message);
    }
    return true;
}

static bool pass_rows_on(Splitter *splitter, Receiver *receiver)
{
    RowBatch batches[PIPELINE_BATCH_COUNT];
    Pipeline pipeline = {
        .fill = fill_batch, .fill_context = splitter, .use = use_batch, .use_context = receiver};
    for (size_t i = 0; i < PIPELINE_BATCH_COUNT; i++) {
        batches[i] = (RowBatch){
            g_array_new(FALSE, FALSE, sizeof(CsvRow)), g_array_new(FALSE, FALSE, sizeof(Slice)),
            g_array_new(FALSE, FALSE, sizeof(int64_t)), g_string_chunk_new(64 << 10)};
        pipeline.batches[i] = &batches[i];
    }
    bool all_are_used = parallel_run_pipeline(&pipeline);
    for (size_t i = 0; i < PIPELINE_BATCH_COUNT; i++) {
        g_array_unref(batches[i].rows);
        g_array_unref(batches[i].cells);
        g_array_unref(batches[i].counts);
        g_string_chunk_free(batches[i].text);
    }
    return all_are_used;
}

bool csv_rows_read(Input *input, const HistoryLayout *layout, CsvRowSink *sink, void *context,
                   GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    Splitter splitter = {.input = input,
                         .separator = layout->separator,
                         .line_end = layout->line_end[strlen(layout->line_end) - 1],
                         .header_size = layout->body_offset,
                         .line = layout->header_line + 1,
                         .libcsv_text = text};
    csv_init(&splitter.parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL);
    csv_set_delim(&splitter.parser, (unsigned char)layout->separator);
    csv_set_blk_size(&splitter.parser, 64 << 10);
    bool all_are_used =
        pass_rows_on(&splitter, &(Receiver){input_name(input), sink, context, error});
    csv_free(&splitter.parser);
    if (all_are_used && splitter.problem)
        return error_set_at(error, input_name(input), splitter.row.line, "%s", splitter.problem);
    return all_are_used && input_check(input, splitter.line - 1, error);
}
