/* Reads a profile as one row of results. */
#pragma once

#include "model/rows/result.h"

/* Gives one row, with a cachegrind or callgrind profile's totals. */
RowReader profile_row_read;
