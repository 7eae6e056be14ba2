/*
 * The first-level caches, which replace the least recently used line of a set.
 *
 * Each way has a line and the time of its last use. A back end handles most hits by itself, through
 * a slot that it finds from the address, and which points to that time. Only a line that has no
 * slot is looked for in its set.
 */
#pragma once

#include "engine/core/geometry.h"
#include "engine/sim/processor.h"

enum { SLOT_BITS = 14, SLOT_COUNT = 1 << SLOT_BITS };

/*
 * A free slot has a line that belongs in another slot, and so matches no address. The lines of a
 * cache with more ways than this get none.
 */
typedef struct {
    uint64_t line;
    uint64_t *time;
} LineSlot;
enum { SLOTTED_WAY_LIMIT = 1 << 15 };

typedef struct {
    LineSlot slots[SLOT_COUNT];
    uint64_t room[2 * SLOTTED_WAY_LIMIT]; /* for the next two, at an address that is known ahead */
    uint64_t *times, *lines;              /* by set and way; the second follows the first */
    Geometry geometry;
    bool is_usual;
} __attribute__((aligned(64))) FirstLevel;

extern FirstLevel instruction_cache, data_cache;

/* Rises with the uses of lines. A back end may hold it in a register for a while. */
extern uint64_t first_level_clock;

void first_level_init(Geometry of_instructions, Geometry of_data);

/* For a back end that has lost the clock. */
void first_level_restore_clock(void);

/* Translated code finds a slot from the address's low half. */
static inline uint32_t slot_of(Geometry geometry, uint64_t address)
{
    return ((uint32_t)address >> geometry.line_bits) % SLOT_COUNT;
}

/*
 * The time of the line, if it has its slot and the access starts at most `last_start` bytes into
 * it, which must leave room for its size. Otherwise NULL.
 */
INLINE uint64_t *first_level_find(const FirstLevel *cache, Geometry geometry, uint64_t address,
                                  size_t last_start)
{
    const LineSlot *slot = &cache->slots[slot_of(geometry, address)];
    return SELDOM(address - slot->line > last_start) ? NULL : slot->time;
}

/* Gives the line this time, if that finds it. */
INLINE bool first_level_try_hit(FirstLevel *cache, Geometry geometry, uint64_t address,
                                size_t last_start, uint64_t time)
{
    uint64_t *own = first_level_find(cache, geometry, address, last_start);
    if (own)
        *own = time;
    return own != NULL;
}

/*
 * Simulate any access. Each returns true if last_level_drain must be called now. The x86 back end
 * calls them with its vector registers unsaved, so the engine is built to use none.
 */
bool first_level_fetch(uint64_t address, uint8_t size);
bool first_level_read(uint64_t address, uint8_t size, uint64_t instruction, Wait wait);
bool first_level_write(uint64_t address, uint8_t size, uint64_t instruction);

/* The next use of each resident line in this range is queued, although it is a hit. */
void first_level_note_unmapped(uint64_t start, uint64_t size);

typedef enum { USE_HIT, USE_HIT_AFTER_UNMAPPING = 1, USE_MISS = 2 } Use;

typedef struct {
    Use use;
    uint32_t way;
    uint64_t former_time, time; /* of that way */
} WayUse;

uint64_t first_level_data_line(size_t way);
