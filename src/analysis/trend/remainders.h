/* What is left of each rise in a row of changes. A fall in a function undoes its latest rises. */
#pragma once

#include "model/rows/cause.h"

#include <stdbool.h>

typedef struct {
    int64_t change;
    const GArray *functions; /* of FunctionChange, or NULL */

    /* These are filled in. */
    int64_t left;
    size_t last_undoing; /* the later one that last took from it, or 0 */
} Remainder;

/* Unless all have functions, each counts as a whole, and it returns false. */
bool remainders_find(Remainder *changes, size_t count);
