/*
 * The first-level caches, which replace the least recently used line of a set.
 *
 * Translated code handles hits by itself. A resident line has a slot, found from its address. A
 * hit compares the slot's line and stores the time of use, whichever way of its set holds the line.
 * Only a miss looks at the set, to find the way with the oldest time.
 */
#pragma once

#include "engine/options.h"
#include "engine/protocol.h"

enum { SLOT_BITS = 14, SLOT_COUNT = 1 << SLOT_BITS };

typedef struct {
    Addr lines[SLOT_COUNT]; /* the address at which each starts */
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

/* Rises with the uses of lines. While translated code runs, a register holds it. */
extern uint64_t first_level_clock;

void first_level_init(void);

/* Translated code finds a slot by a multiplication and a shift of the address's low half. */
static inline uint32_t slot_shift(Geometry geometry)
{
    return MAX(32 - SLOT_BITS, geometry.line_bits);
}

static inline uint32_t slot_factor(Geometry geometry)
{
    return 1U << (slot_shift(geometry) - geometry.line_bits);
}

static inline uint32_t slot_of(Geometry geometry, Addr address)
{
    return (uint32_t)address * slot_factor(geometry) >> slot_shift(geometry);
}

/*
 * Simulate any access. Each returns true if last_level_drain must be called now. Translated code
 * calls them with its vector registers unsaved, so the engine is built to use none.
 */
bool first_level_fetch(Addr address, uint8_t size);
bool first_level_read(Addr address, uint8_t size, Addr instruction);
bool first_level_write(Addr address, uint8_t size, Addr instruction);
