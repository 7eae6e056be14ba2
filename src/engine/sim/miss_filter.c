#include "engine/sim/miss_filter.h"

#define NO_ENTRY UINT32_MAX

MissFilter miss_filter;

void miss_filter_init(Geometry last_level)
{
    miss_filter.is_on =
        last_level.line_bits == FILTER_LINE_BITS && last_level.sets % FILTER_LINE_COUNT == 0;
    for (size_t i = 0; i < FILTER_LINE_COUNT; i++)
        miss_filter.lines[i] = NO_ENTRY;
    for (size_t i = 0; i < TRANSLATION_COUNT; i++)
        miss_filter.pages[i] = NO_ENTRY;
}

/* Its line is not noted, as an access that is no miss after all leaves the last level alone. */
static void note_byte(uint64_t address)
{
    uint64_t page = address >> PAGE_BITS;
    miss_filter.lines[(address >> FILTER_LINE_BITS) % FILTER_LINE_COUNT] = NO_ENTRY;
    miss_filter.pages[page % TRANSLATION_COUNT] = (uint32_t)(page / TRANSLATION_COUNT);
}

void miss_filter_note_queued(uint64_t address, uint32_t size)
{
    note_byte(address);
    note_byte(address + size - 1);
}

void miss_filter_forget_page(uint64_t page)
{
    miss_filter.pages[page % TRANSLATION_COUNT] = NO_ENTRY;
}
