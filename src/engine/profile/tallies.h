/* The costs of each of a script's contexts. A back end adds to them directly. */
#pragma once

#include "engine/profile/contexts.h"
#include "engine/profile/packed_costs.h"
#include "engine/sim/last_level.h"

/* The function that was entered after this one the last time, and so is worth prefetching. */
typedef struct {
    uint32_t slot_offset;
    int32_t tally_distance;
} NextEntry;

/* The commonest come first, for the processor's caches. */
typedef struct Tally {
    PackedCosts packed; /* this and the next in addition to the rest */
    uint64_t packed_misses;
    union {
        uint64_t is_listed;   /* of a script's context, as one that has costs to send */
        NextEntry next_entry; /* of a function */
    };
    Cells indirect;
    uint64_t ticks;
    uint64_t misses[ACCESS_KIND_COUNT][2];
    uint64_t calls;
    uint64_t allocations;
    uint64_t accesses[ACCESS_KIND_COUNT];
    Cells conditional;
} Tally;

/* Empties the two packed fields into the others. That is due before either overflows. */
void tally_unpack(Tally *tally);

void tally_add_packed(Tally *tally, PackedCosts costs);

/* `packed_misses` has those of the first level by AccessKind, and then their ticks. */
enum { PACKED_MISS_BITS = 12, PACKED_MISS_TICKS = ACCESS_KIND_COUNT * PACKED_MISS_BITS };

INLINE void tally_add_miss(Tally *tally, const Miss *miss)
{
    const uint64_t top_bit_of_each_field = UINT64_C(0x8000000800800800);
    tally->packed_misses += ((uint64_t)!miss->is_hit << miss->kind * PACKED_MISS_BITS) +
                            ((uint64_t)miss->ticks << PACKED_MISS_TICKS);
    if (SELDOM(miss->misses_last_level))
        tally->misses[miss->kind][1]++;
    if (SELDOM(tally->packed_misses & top_bit_of_each_field))
        tally_unpack(tally);
}

/* `function` is the start of one of machine code, or 0. */
void tally_send(Tally *tally, uint32_t context, Addr function);

extern Tally *tallies; /* by context */

void tallies_init(void);

/* Makes this context the running one. */
void tallies_use(uint32_t context);

void tallies_count_call(uint32_t context);
void tallies_add_misses(const Miss *misses, size_t count);

/* Sends the costs since the last call. */
void tallies_send(void);
