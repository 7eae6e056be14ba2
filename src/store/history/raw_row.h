/* Splits a row into cells that keep their bytes, with quotes and spaces, for copying. */
#pragma once

#include "base/slice.h"

typedef struct {
    Slice text; /* without its line end */
    Slice line_end;
    GArray *cells; /* of Slice; never empty */
} RawRow;

void raw_row_init(RawRow *row);
void raw_row_clear(RawRow *row);

/* Takes the first row off `rest`. False if a quote is never closed. */
bool raw_row_take(RawRow *row, Slice *rest, char separator);

/* Empty past the row's last cell. */
Slice raw_row_cell(const RawRow *row, size_t column);

bool raw_cell_is_quoted(Slice cell);

/* What a reader finds in the cell. */
char *raw_cell_text(Slice cell);
