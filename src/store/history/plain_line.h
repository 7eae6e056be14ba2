/* Splits the usual line of a history several times as fast as libcsv, which takes all others. */
#pragma once

#include "base/slice.h"

#include <stdint.h>

enum { PLAIN_LINE_PADDING = 8 };

/*
 * `line` has no line end, and the padding after it may be used. Its cells are trimmed, and get a
 * NUL in place. Each has a count: its value if it is bare digits, or else NO_NUMBER.
 *
 * Returns the number of cells; or 0, and the line is spoilt, if it has more than `most`, another
 * line end, or a quote that does not simply start or end a cell.
 */
size_t plain_line_split(char *line, size_t length, char separator, Slice *cells, int64_t *counts,
                        size_t most);
