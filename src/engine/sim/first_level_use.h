/* The steps of simulating one line, which first_level.c shares with the watch of the data cache. */
#pragma once

#include "engine/sim/first_level.h"

/* Is added to the line of a way. */
#define WAS_UNMAPPED (UINT64_C(1) << 63)

/* Returns `count` if the set lacks the line. A branch on its way could not be predicted. */
INLINE size_t first_level_find_in_set(const uint64_t *lines, size_t count, uint64_t line)
{
    size_t found = count;
#pragma GCC unroll 8
    for (size_t way = 0; way < count; way++)
        found = (lines[way] & ~WAS_UNMAPPED) == line ? way : found;
    return found;
}

INLINE size_t first_level_first_way(Geometry geometry, uint64_t line)
{
    return (line >> geometry.line_bits & (geometry.sets - 1)) * geometry.ways;
}

typedef struct {
    size_t way;
    uint64_t time;
} WayTime;

INLINE WayTime first_level_choose_older(WayTime oldest, WayTime other)
{
#ifdef __x86_64__
    /* A compiler would branch here, and the branch cannot be predicted. */
    __asm__("cmp %[time], %[other]; cmovb %[other], %[time]; cmovb %[way], %[oldest]"
            : [time] "+&r"(oldest.time), [oldest] "+&r"(oldest.way)
            : [other] "r"(other.time), [way] "r"(other.way)
            : "cc");
    return oldest;
#else
    return other.time < oldest.time ? other : oldest;
#endif
}

INLINE Use first_level_judge_use(bool is_miss, uint64_t line_of_way, uint64_t line)
{
    return is_miss ? USE_MISS : line_of_way != line ? USE_HIT_AFTER_UNMAPPING : USE_HIT;
}

/* A back end may use the times on both sides of it. */
INLINE uint64_t first_level_take_time(void)
{
    first_level_clock += 2;
    return first_level_clock - 1;
}

/* In a watched cache, another line that has the slot loses it, and is found again in its set. */
INLINE void first_level_free_slot(FirstLevel *cache, Geometry geometry, uint64_t line)
{
    cache->slots[slot_of(geometry, line)].line = line ^ (uint64_t)1 << geometry.line_bits;
}
