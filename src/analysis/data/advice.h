/* Says what may cut a profile's misses, where the numbers support it. */
#pragma once

#include "model/profile/data_summary.h"

typedef struct {
    const char *kind; /* a word for scripts, such as "reorder" */
    const DataObject *object;
    char *text;
    int64_t weight; /* the estimated cycles of the misses that it is about */
} Advice;

/* An array of Advice, the weightiest first. */
GArray *advice_find(const DataSummary *summary);
