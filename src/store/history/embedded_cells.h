/*
 * A history may lack the columns after `command`, which a verdict needs. Their cells are then kept
 * as a comment at the end of the command, so that the file's layout stays as the user has it:
 *
 *     php a.php #benchcli threads:1 #benchcli setup:cpu=avx2 seed=1
 */
#pragma once

#include "store/history/layout.h"

/* The row's command, followed by those cells. */
char *embedded_cells_join(const HistoryLayout *layout, const Result *row);

/* Moves them from the row's command to its fields. The row then borrows text from `room`. */
void embedded_cells_split(Result *row, GString *room);
