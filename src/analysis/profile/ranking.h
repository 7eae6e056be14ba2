/* Picks the most expensive rows of a profile, for `top` and `annotate`. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    int64_t cost;
    uint32_t row;
} Ranked;

/*
 * Keeps the `limit` most expensive rows, in falling order. Of equal ones, the earlier row comes
 * first.
 */
void ranking_cut(GArray *ranking, size_t limit);
