/*
 * The order of last use of all lines that are not recent. It tells which fully associative caches
 * would still hold a line.
 */
#pragma once

#include "engine/sim/line_use.h"
#include "engine/sim/shadow.h"

void reuse_init(size_t first_level_lines);

extern Shadow reuse_places;
enum { PART_LINES = 1 << (SHADOW_PART_BITS - DATA_LINE_BITS) };

/* Where the line's place in the order is kept. It does not move. */
INLINE uint32_t *reuse_find(uint64_t address)
{
    return (uint32_t *)shadow_find_or_add(&reuse_places, address) +
           (address >> DATA_LINE_BITS) % PART_LINES;
}

/* While a line is recent, its place is free for any number from this on. */
#define REUSE_IS_RECENT (UINT32_C(1) << 31)

/* Completes these uses, whose lines had these places and are now recent. */
void reuse_take(LineUse *uses, size_t count, const uint32_t *former_places);

/* These are no longer recent, and so are the newest here, the last most of all. */
enum { REUSE_PUT_LIMIT = 512 };
void reuse_put(uint32_t *const *own_places, size_t count);

/* Unless this is on, a use that misses only the sampled sizes is said to miss none. When it
 * is turned on, the smallest cache must have room for the recent lines. */
void reuse_see_small_caches(bool is_on);
