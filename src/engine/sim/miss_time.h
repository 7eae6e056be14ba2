/*
 * How long a miss of the first level takes. For that it simulates what cachegrind leaves out: a
 * cache between its two, prefetchers, and the buffer of address translations.
 */
#pragma once

#include "engine/sim/last_level.h"

enum { PAGE_BITS = 12 };

/* Hears of each use of a page that has not been used lately, and so of its first. */
typedef void PageListener(uint64_t page, const Miss *miss);

void miss_time_init(PageListener *listener);

/* Fills in the ticks of misses that the last level has seen, and returns their sum. */
uint64_t miss_time_simulate(Miss *misses, size_t count);

/* The listener hears of the next miss in each of these pages. */
void miss_time_forget_pages(uint64_t first, uint64_t count);
