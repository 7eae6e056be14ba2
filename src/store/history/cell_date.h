/* Reads a date and time in any form that spreadsheets write. */
#pragma once

#include "base/number.h"

typedef enum { DAY_FIRST, MONTH_FIRST, DATE_ORDER_COUNT } DateOrder;

/* The moment that a cell means under each order, or NO_NUMBER where it means none. */
typedef struct {
    int64_t under[DATE_ORDER_COUNT];
    bool lacks_seconds;
} CellDate;

CellDate cell_date_parse(Slice text);
