/* Every kind of file that gives rows. A new kind is one line in the table in inputs.c. */
#pragma once

#include "model/result.h"

typedef struct {
    bool (*recognises)(Slice start);
    RowReader *read;
    bool has_batches; /* benchcli wrote it, so its rows have names and times of their own */
} InputKind;

const InputKind *input_kind(const Input *input);

/* Reads a file that must be a CSV history or JSON results. */
bool input_read_history(const char *path, ResultSink *sink, void *context, GError **error);

/* True if its content is a CSV history or JSON results, whatever its name. */
bool input_holds_results(const Input *input);
