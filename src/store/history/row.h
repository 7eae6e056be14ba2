/* Turns the cells of one CSV line into a row, and back. */
#pragma once

#include "store/history/cell_date.h"
#include "store/history/cell_number.h"
#include "store/history/csv_rows.h"

/* Cells have no white space at their ends, and end in NUL. */
typedef struct {
    const HistoryLayout *layout;
    Result blank;
    NumberHabits habits;
    bool has_status, has_phase, has_time;
    GString *last_time_text; /* a batch repeats its time, so the last one is remembered */
    CellDate last_time;
    GString *extra_cells, *command;
    Result *copy;       /* holds the text of the last row that was not known to be plain */
    GHashTable *masked; /* from recent names and commands to themselves, with secrets masked */
} RowDecoder;

void row_decoder_init(RowDecoder *decoder, const HistoryLayout *layout);
void row_decoder_clear(RowDecoder *decoder);

/* The row borrows its text from the cells. Its time is left to the caller, in `*date`. */
bool row_decode(RowDecoder *decoder, const CsvRow *source, Result *row, CellDate *date,
                GError **error);

/* Appends the row as one line. */
void row_encode(const HistoryLayout *layout, const Result *result, GString *text);
