/* Saved valgrind logs, and summaries pasted from them. */
#pragma once

#include "model/rows/result.h"

/* True if a log starts here with valgrind's banner. One may also start later, or have none. */
bool log_recognises(Slice start);

/* Gives a row for each summary, in the order in which they start. A log with none is an error. */
RowReader log_read;
