/*
 * Reads Mesa's shader-db output, in the three forms that drivers print:
 *
 *     NAME - FS SIMD8 shader: 200 inst, 0.5 cycles, 2:3 spills:fills
 *     NAME - Shader Stats: SGPRS: 24 Code Size: 400
 *     NAME - type: 1, gpr: 12, inst: 100
 */
#pragma once

#include "model/rows/result.h"

bool stat_lines_recognise(Slice start);

/* Gives a row of counters for each name and stage or type. Lines that repeat both add up. */
RowReader stat_lines_read;
