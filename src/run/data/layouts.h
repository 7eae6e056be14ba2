/*
 * Gives each group its type. A variable has that of its definition. A block has the largest type
 * of the pointers to it that fits its size, if most of the other pointers agree with that.
 */
#pragma once

#include "run/data/recorded_data.h"

/* Also fills in where each variable is defined, and each group's holder. */
void layouts_find(RecordedData *data);

/* Turns an offset in a block into one in its type. False if it lies before that. */
bool layout_fold(Layout layout, uint64_t *offset);
