/* Saved valgrind logs, and summaries pasted from them. */
#pragma once

#include "base/input.h"
#include "model/result.h"

/* Gives a row for each summary, in the order in which they start. A log with none is an error. */
bool log_read(Input *input, ResultSink *sink, void *context, GError **error);
