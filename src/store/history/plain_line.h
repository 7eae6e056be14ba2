/* Splits the usual line of a history several times as fast as libcsv, which takes all others. */
#pragma once

#include "base/slice.h"

enum { PLAIN_LINE_PADDING = 8 };

/*
 * `line` has no line end, and eight bytes after it may be read. Its cells are trimmed, and get a
 * NUL in place. Returns their number; or 0, and the line is spoilt, if it has more than `most`,
 * another line end, or a quote that does not simply start or end a cell.
 */
size_t plain_line_split(char *line, size_t length, char separator, Slice *cells, size_t most);
