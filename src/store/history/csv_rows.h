/* Splits the body of a history into rows of cells, on a second thread if it is long. */
#pragma once

#include "store/history/layout.h"

typedef struct {
    const Slice *cells;    /* trimmed, each with a NUL after it; at most HISTORY_COLUMN_LIMIT */
    const int64_t *counts; /* for each: its value, or NO_NUMBER if it is yet to be read */
    size_t cell_count;     /* with any past that limit */
    size_t filled_count;   /* the cells up to the last that is not empty; never 0 */
    size_t line;           /* on which it begins */
    bool has_line_end;
    bool is_known_plain; /* UTF-8, with no direction mark */
} CsvRow;

/* It is called on the caller's thread. The row is valid only during the call. */
typedef bool CsvRowSink(const CsvRow *row, void *context, GError **error);

/* Puts the file and the row's line before an error of the sink. */
bool csv_rows_read(Input *input, const HistoryLayout *layout, CsvRowSink *sink, void *context,
                   GError **error);
