/* Copies a history with more columns at its end. Every other cell keeps its bytes. */
#pragma once

#include "store/history/layout.h"

#include <stdio.h>

/*
 * Writes `text`, which has the layout `narrow`, with the columns that `wide` has beyond that, and
 * moves embedded cells into their columns. A row that readers refuse stays one that they refuse.
 */
bool history_widen(Slice text, const char *path, const HistoryLayout *narrow,
                   const HistoryLayout *wide, FILE *stream, GError **error);
