/* The table of file formats that yield rows. A new format is one line in row_formats.c. */
#pragma once

#include "model/rows/result.h"

typedef enum {
    ROWS_OF_BENCHCLI,   /* benchcli wrote them, so they have their own names and times */
    ROWS_OF_VALGRIND,   /* a log or a profile */
    ROWS_OF_STATISTICS, /* counters that another program wrote */
} RowOrigin;

typedef struct {
    bool (*recognises)(Slice start);
    RowReader *read;
    RowOrigin origin;
} RowFormat;

/*
 * The format of any file. One that is not recognised gets the reader with the most helpful error.
 */
const RowFormat *row_format_find(const Input *input);

/* The reader for a file of statistics, as --counters-from names. */
RowReader *row_format_find_statistics(const Input *input);

/* Reads a file that must be a CSV history or JSON results. */
bool input_read_history(const char *path, ResultSink *sink, void *context, GError **error);
