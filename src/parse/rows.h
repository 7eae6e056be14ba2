/* Rows from a file of any kind that benchcli reads, recognised by its content. */
#pragma once

#include "base/input.h"
#include "model/result.h"

typedef bool RowReader(Input *input, ResultSink *sink, void *context, GError **error);

/* One row, with the profile's totals. */
RowReader profile_row_read;

/* For a log or a profile. */
RowReader *row_reader_for(const Input *input);
