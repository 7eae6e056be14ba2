/*
 * For --data: stands in front of the first level, and finds out why each line misses, which other
 * caches would hold it, and which of its bytes are used.
 */
#pragma once

#include "engine/sim/first_level.h"
#include "engine/sim/last_level.h"
#include "engine/sim/reuse.h"

/* The lines of a cache with more ways than this get no slots. */
enum { SLOTTED_WAY_LIMIT = 1 << 15 };

/* By way, of a cache that has slots. */
extern uint64_t line_watch_times[SLOTTED_WAY_LIMIT];

/* By way: the bytes that were read, and those written. A back end sets them after a hit. */
typedef uint64_t LineBytes[2];
extern LineBytes line_watch_room[SLOTTED_WAY_LIMIT];

/* The bytes of an access that lie in its first line. */
INLINE uint64_t line_watch_mask(uint64_t address, size_t size)
{
    return UINT64_MAX >> (DATA_LINE_SIZE - MIN(size, DATA_LINE_SIZE)) << address % DATA_LINE_SIZE;
}

/* As first_level_try_hit, for a back end that is written in C. */
INLINE bool line_watch_try_hit(uint64_t address, size_t size, bool is_write)
{
    const LineSlot *slot =
        first_level_find(&data_cache, data_cache.geometry, address, DATA_LINE_SIZE - size);
    if (!slot)
        return false;
    uint64_t *time = slot->way_time;
    *time = ++first_level_clock;
    line_watch_room[time - line_watch_times][is_write] |= line_watch_mask(address, size);
    return true;
}

/* By way: the bytes that were used before this turn. */
extern uint64_t *line_watch_used_before;

typedef struct {
    LineUse uses[MISS_QUEUE_SIZE];
    size_t count, limit; /* below the second, another access fits */
} __attribute__((aligned(64))) LineUseQueue;

extern LineUseQueue line_watch_queue;

typedef struct {
    uint64_t stack_start, stack_size; /* of the running thread */
    uint32_t (*find_frame)(uint64_t address);
} StackWatch;

extern StackWatch line_watch_stack;

void line_watch_init(void);

/* As first_level_read and first_level_write. */
bool line_watch_read(uint64_t address, uint8_t size, uint64_t instruction, Wait wait);
bool line_watch_write(uint64_t address, uint8_t size, uint64_t instruction);

/* For a MissListener: gives the uses since the last call, which last until the next access. */
size_t line_watch_take(const LineUse **taken);

/*
 * Unless this is on, a use that misses at most SAMPLED_SIZE_COUNT sizes mostly goes unseen, which
 * is much faster. No use may be waiting.
 */
void line_watch_see_small_caches(bool is_on);

/* The bytes that have been used of the line in this way. */
uint64_t line_watch_find_used(uint32_t way);

/* Shows the bytes that were used and written since the last call, of the lines that are left. */
typedef void TurnListener(uint64_t line, uint64_t used, uint64_t written);
void line_watch_end_turn(TurnListener *listener);
