/* A row's cells in the columns of a history that a Result has no field for, packed as one text. */
#pragma once

#include "base/slice.h"

/* Adds a cell, unless the name or the value is empty. */
void extra_cells_append(GString *packed, const char *name, const char *value);

/* Takes the first cell off packed text. False at the end. */
bool extra_cells_take(Slice *packed, Slice *name, Slice *value);

/* Empty if there is no such cell. Letter case does not matter in the name. */
Slice extra_cells_find(const char *packed, const char *name);
