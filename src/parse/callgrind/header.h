/* The header lines of a profile, and the checks that it is whole. */
#pragma once

#include "parse/callgrind/reader.h"

/* Reads any line that is not part of the body. */
bool callgrind_read_header(CallgrindReader *reader, Slice line);

/* At the end of the file, checks that nothing is missing and completes the totals. */
bool callgrind_finish(CallgrindReader *reader);
