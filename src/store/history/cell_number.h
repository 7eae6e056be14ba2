/* Reads a whole number in any form that spreadsheets write, in any country. */
#pragma once

#include "base/number.h"

/* What the file has shown so far. Each is '.', ',' or 0. */
typedef struct {
    char group_mark;
    char decimal_mark;
} NumberHabits;

typedef enum {
    CELL_NUMBER_OK,
    CELL_NUMBER_AMBIGUOUS, /* such as 12.000, until the habits are known */
    CELL_NUMBER_ROUNDED,   /* such as 1.52E+09 */
    CELL_NUMBER_BAD,
} CellNumber;

CellNumber cell_number_parse(Slice text, NumberHabits *habits, int64_t *value);
