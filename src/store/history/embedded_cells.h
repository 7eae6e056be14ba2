/*
 * Where a history lacked the columns after `command`, earlier releases kept their cells as a
 * comment at the end of the command:
 *
 *     php a.php #benchcli threads:1 #benchcli setup:cpu=avx2 seed=1
 */
#pragma once

#include "model/rows/result.h"

#define EMBEDDED_CELL_LEAD " #benchcli "

/* `field` may be NULL. */
bool embedded_cells_may_hold(const ResultField *field);

/* Moves them from the row's command to its fields. The row then borrows text from `room`. */
void embedded_cells_split(Result *row, GString *room);
