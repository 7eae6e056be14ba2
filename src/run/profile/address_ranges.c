#include "run/profile/address_ranges.h"

GArray *address_ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(AddressRange));
}

void address_ranges_add(GArray *ranges, uint64_t start, uint64_t end, size_t item)
{
    AddressRange range = {start, end, (uint32_t)item, 0};
    if (start < end)
        g_array_append_val(ranges, range);
}

static int compare_ranges(const void *left, const void *right)
{
    const AddressRange *a = left;
    const AddressRange *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->item > b->item) - (a->item < b->item);
}

/* Goes outwards from the range at `place` less 1, and returns a place likewise. */
static uint32_t find_around(const GArray *ranges, uint32_t place, uint64_t address)
{
    while (place != 0 && g_array_index(ranges, AddressRange, place - 1).end <= address)
        place = g_array_index(ranges, AddressRange, place - 1).outer;
    return place;
}

void address_ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    for (uint32_t i = 0; i < ranges->len; i++) {
        AddressRange *range = &g_array_index(ranges, AddressRange, i);
        range->outer = find_around(ranges, i, range->start);
    }
}

const AddressRange *address_ranges_find(const GArray *ranges, uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = ranges->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (g_array_index(ranges, AddressRange, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t place = find_around(ranges, low, address);
    return place != 0 ? &g_array_index(ranges, AddressRange, place - 1) : NULL;
}
