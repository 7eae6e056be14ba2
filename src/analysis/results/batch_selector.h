/* Tells whether a row is of the batch that the user named. */
#pragma once

#include "model/rows/result.h"

/* `selector` is a label, a revision or the start of a time. NULL selects every row. */
bool batch_is_selected(const Result *row, const char *selector);
