/*
 * How long a miss of the first level takes. For that it simulates what cachegrind leaves out:
 * prefetchers, and the buffer of address translations.
 */
#pragma once

#include "engine/sim/last_level.h"

/* Hears of each use of a page that has not been used lately, and so of its first. */
typedef void PageListener(uint64_t page, const Miss *miss);

void miss_time_init(PageListener *listener);

/* The listener hears of the next miss in each of these pages. */
void miss_time_forget_pages(uint64_t first, uint64_t count);

/* For the next function. Each entry is its page plus 1. */
extern uint64_t miss_time_translations[TRANSLATION_COUNT];
uint32_t miss_time_of_any(const Miss *miss, Source source);

/* In ticks. Most misses find their page's translation, and their line in the second level. */
INLINE uint32_t miss_time_of_usual(Wait wait)
{
    return CYCLES(miss_latencies[FROM_SECOND_LEVEL]) / 8 * wait_eighths[wait];
}

INLINE uint32_t miss_time_of(const Miss *miss, Source source)
{
    uint64_t page = miss->address >> PAGE_BITS;
    uint64_t last_page = (miss->address + miss->size - 1) >> PAGE_BITS;
    if (SELDOM(source != FROM_SECOND_LEVEL) ||
        SELDOM(miss_time_translations[page % TRANSLATION_COUNT] != last_page + 1))
        return miss_time_of_any(miss, source);
    return miss_time_of_usual(miss->wait);
}
