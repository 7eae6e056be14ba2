/* Simulates one line of an access, and queues nothing. It is inline as its callers do little else.
 */
#pragma once

#include "engine/sim/first_level.h"

/* Is added to the line of a way. */
#define WAS_UNMAPPED (UINT64_C(1) << 63)

INLINE bool first_level_fits_room(Geometry geometry)
{
    return (size_t)geometry.sets * geometry.ways <= SLOTTED_WAY_LIMIT;
}

/* Returns `count` if the set lacks the line. A branch on its way could not be predicted. */
INLINE size_t first_level_find_in_set(const uint64_t *lines, size_t count, uint64_t line)
{
    size_t found = count;
#pragma GCC unroll 8
    for (size_t way = 0; way < count; way++)
        found = (lines[way] & ~WAS_UNMAPPED) == line ? way : found;
    return found;
}

INLINE size_t first_level_find_oldest(const uint64_t *times, size_t count)
{
    size_t oldest = 0;
    uint64_t time = times[0];
#pragma GCC unroll 8
    for (size_t way = 1; way < count; way++) {
#ifdef __x86_64__
        /* A compiler would branch here, and the branch cannot be predicted. */
        __asm__("cmp %[time], %[other]; cmovb %[other], %[time]; cmovb %[way], %[oldest]"
                : [time] "+&r"(time), [oldest] "+&r"(oldest)
                : [other] "r"(times[way]), [way] "r"(way)
                : "cc");
#else
        oldest = times[way] < time ? way : oldest;
        time = MIN(times[way], time);
#endif
    }
    return oldest;
}

/* Another line that has the slot loses it, and is found again in its set. */
INLINE void first_level_free_slot(FirstLevel *cache, Geometry geometry, uint64_t line)
{
    cache->slots[slot_of(geometry, line)].line = line ^ (uint64_t)1 << geometry.line_bits;
}

/* Returns whether the line had its slot. */
INLINE bool first_level_use(FirstLevel *cache, Geometry geometry, uint64_t line, WayUse *result)
{
    uint64_t *times = first_level_fits_room(geometry) ? cache->room : cache->times;
    uint64_t *lines = times + (size_t)geometry.sets * geometry.ways;
    const uint64_t *own = first_level_find(cache, geometry, line, 0);
    bool has_slot = own != NULL;
    size_t way = has_slot ? (size_t)(own - times) : 0;
    Use use = USE_HIT;
    if (!has_slot) {
        size_t first = (line >> geometry.line_bits & (geometry.sets - 1)) * geometry.ways;
        size_t place = first_level_find_in_set(lines + first, geometry.ways, line);
        bool is_miss = place == geometry.ways;
        way = first + (is_miss ? first_level_find_oldest(times + first, geometry.ways) : place);
        use = is_miss ? USE_MISS : lines[way] != line ? USE_HIT_AFTER_UNMAPPING : USE_HIT;
        first_level_free_slot(cache, geometry, lines[way]);
        lines[way] = line;
        if (first_level_fits_room(geometry))
            cache->slots[slot_of(geometry, line)] = (LineSlot){line, &times[way]};
    }
    uint64_t time = first_level_clock + 1;
    *result = (WayUse){use, (uint32_t)way, times[way], time};
    times[way] = time;
    first_level_clock = time + 1;
    return has_slot;
}
