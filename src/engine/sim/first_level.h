/*
 * The first-level caches, which replace the least recently used line of a set.
 *
 * A back end handles most hits by itself, through a slot that it finds from the address, and which
 * has the line and the time of its last use. Only a line that has no slot is looked for in its set.
 */
#pragma once

#include "engine/core/geometry.h"
#include "engine/sim/processor.h"

/* With fewer, lines that want one slot cost an interpreter a twentieth of its time. */
enum { SLOT_BITS = 16, SLOT_COUNT = 1 << SLOT_BITS };

/* A free slot has a line that belongs in another slot, and so matches no address. */
typedef struct {
    uint64_t line;
    union {
        uint64_t time;
        uint64_t *way_time; /* in a watched cache */
    };
} LineSlot;

enum { USUAL_WAY_COUNT = 512 };

typedef struct {
    LineSlot slots[SLOT_COUNT];

    /* For the next two, at addresses that are known ahead. */
    LineSlot *usual_way_slots[USUAL_WAY_COUNT];
    uint64_t usual_lines[USUAL_WAY_COUNT];

    /* By set and way. */
    LineSlot **way_slots; /* that of its line, or else its spare */
    uint64_t *lines;
    LineSlot *spares;
    uint64_t *times; /* only in a watched cache, which has no use for way_slots and spares */

    Geometry geometry;
    bool is_usual, is_watched;
} __attribute__((aligned(64))) FirstLevel;

extern FirstLevel instruction_cache, data_cache;

/* Rises with the uses of lines. A back end may hold it in a register for a while. */
extern uint64_t first_level_clock;

void first_level_init(Geometry of_instructions, Geometry of_data);

/* For line_watch.h, which simulates the data cache from then on, with its times there by way. */
void first_level_watch_data(uint64_t *times);

/* For a back end that has lost the clock. */
void first_level_restore_clock(void);

/* Translated code finds a slot from the address's low half. */
static inline uint32_t slot_of(Geometry geometry, uint64_t address)
{
    return ((uint32_t)address >> geometry.line_bits) % SLOT_COUNT;
}

/*
 * The slot of the line, if it has that and the access starts at most `last_start` bytes into it,
 * which must leave room for its size. Otherwise NULL.
 */
INLINE LineSlot *first_level_find(FirstLevel *cache, Geometry geometry, uint64_t address,
                                  size_t last_start)
{
    LineSlot *slot = &cache->slots[slot_of(geometry, address)];
    return SELDOM(address - slot->line > last_start) ? NULL : slot;
}

/* Gives the line this time, if that finds it. */
INLINE bool first_level_try_hit(FirstLevel *cache, Geometry geometry, uint64_t address,
                                size_t last_start, uint64_t time)
{
    LineSlot *slot = first_level_find(cache, geometry, address, last_start);
    if (slot)
        slot->time = time;
    return slot != NULL;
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
