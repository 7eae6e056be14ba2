/* Mesa's shader-db output: "NAME - type: 1, gpr: 12, inst: 100". */
#pragma once

#include "model/result.h"

bool stat_lines_recognise(Slice start);

/* Gives a row of counters for each name and type. Lines that repeat both add up. */
RowReader stat_lines_read;
