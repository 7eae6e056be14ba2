/*
 * Most misses of the first level find their page's translation, and are to the newest line of their
 * set in the last level. Those change nothing there, so a back end may count them here and not
 * queue them. The filter knows the newest lines and pages as of the queue's end.
 */
#pragma once

#include "engine/core/geometry.h"
#include "engine/sim/processor.h"

enum { PAGE_BITS = 12, TRANSLATION_COUNT = 4096 };
enum { FILTER_LINE_BITS = 6, FILTER_LINE_COUNT = 8192 };

/* An entry has the bits of its line or page that its index lacks. */
typedef struct {
    uint32_t lines[FILTER_LINE_COUNT];
    uint32_t pages[TRANSLATION_COUNT];
    uint64_t counts[ACCESS_KIND_COUNT][WAIT_COUNT];
    bool is_on;
} MissFilter;

extern MissFilter miss_filter;

/* It stays off unless all lines of one set of the last level share an entry. */
void miss_filter_init(Geometry last_level);

/* For an access that is queued without passing through the filter. */
void miss_filter_note_queued(uint64_t address, uint32_t size);

void miss_filter_forget_page(uint64_t page);
