/* For --data: the use of a line that had no slot in the first level. */
#pragma once

#include "engine/data_counts.h"
#include "engine/sim/first_level.h"

typedef struct {
    uint64_t address, instruction;
    WayUse in_way;
    uint64_t evicted_bytes; /* if it has filled the way: those that were used of its former line */
    uint32_t context_tag;
    uint32_t frame_tag;  /* as find_frame gave it; 0 outside the stack */
    bool is_miss;        /* an access that straddles two lines is one miss at most */
    uint8_t miss;        /* its place in the queue of those */
    bool is_second_line; /* of the same access as the use before */

    /* Once it has been taken. */
    uint8_t missed_sizes; /* how many of the CACHE_SIZE_COUNT are too small */
    uint8_t kind;         /* a MissKind, in case the first level misses it */
} LineUse;

INLINE bool line_use_fills_way(const LineUse *use)
{
    return use->in_way.use == USE_MISS;
}
