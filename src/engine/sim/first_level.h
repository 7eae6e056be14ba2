/*
 * The first-level caches, which replace the least recently used line of a set.
 *
 * A back end handles hits by itself. A resident line has a slot, found from its address. A
 * hit compares the slot's line and stores the time of use, whichever way of its set holds the line.
 * Only a miss looks at the set, to find the way with the oldest time.
 */
#pragma once

#include "engine/core/geometry.h"
#include "engine/sim/processor.h"

enum { SLOT_BITS = 14, SLOT_COUNT = 1 << SLOT_BITS };

typedef struct {
    uint64_t lines[SLOT_COUNT]; /* the address at which each starts */
    /* A load waits for an earlier store whose address has the same low 12 bits. */
    uint8_t padding[2048];
    uint64_t times[SLOT_COUNT];
    Geometry geometry;
    bool is_usual;

    /* By set and way: where the line's time is. That is in its slot, or else in `displaced`. */
    uint64_t **ways;

    /* By set and way: a resident line that has lost its slot to another, or an empty way. */
    struct Displaced *displaced;
    uint32_t *displaced_counts; /* by set */
} FirstLevel;

extern FirstLevel instruction_cache, data_cache;

/* Rises with the uses of lines. A back end may hold it in a register for a while. */
extern uint64_t first_level_clock;

void first_level_init(Geometry of_instructions, Geometry of_data);

/* Translated code finds a slot by a multiplication and a shift of the address's low half. */
static inline uint32_t slot_shift(Geometry geometry)
{
    return MAX(32 - SLOT_BITS, geometry.line_bits);
}

static inline uint32_t slot_factor(Geometry geometry)
{
    return 1U << (slot_shift(geometry) - geometry.line_bits);
}

static inline uint32_t slot_of(Geometry geometry, uint64_t address)
{
    return (uint32_t)address * slot_factor(geometry) >> slot_shift(geometry);
}

/*
 * Gives the line this time, if it has its slot and the access starts at most `last_start` bytes
 * into it, which must leave room for its size. Otherwise it fails.
 */
INLINE bool first_level_try_hit(FirstLevel *cache, Geometry geometry, uint64_t address,
                                size_t last_start, uint64_t time)
{
    size_t slot = slot_of(geometry, address);
    if (SELDOM(address - cache->lines[slot] > last_start))
        return false;
    cache->times[slot] = time;
    return true;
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

/* The line stays in its way. Without its slot, no back end sees it as a hit. */
void first_level_take_slot(FirstLevel *cache, size_t way);

typedef enum { USE_HIT, USE_HIT_AFTER_UNMAPPING = 1, USE_MISS = 2 } Use;

#define NO_WAY UINT32_MAX

typedef struct {
    Use use;
    uint32_t way;         /* NO_WAY if the line had its slot */
    uint64_t former_time; /* of that way */
} WayUse;

/* Simulates one line of an access, and queues nothing. */
WayUse first_level_use_data(uint64_t line);
