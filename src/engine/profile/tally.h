/*
 * The costs of one context, where instructions are not told apart. A back end adds to them
 * directly. Most are small, so a tally is packed, and gets room for whole sums only when it needs
 * them.
 */
#pragma once

#include "engine/profile/contexts.h"
#include "engine/profile/packed_costs.h"
#include "engine/sim/last_level.h"

typedef struct Tally {
    PackedCosts packed;
    PackedBranches packed_branches;
    uint64_t packed_misses;
    uint32_t sums; /* the number of its TallySums, or 0 */
    union {
        uint32_t is_listed; /* of a script's context, as one that has costs to send */
        uint32_t call_tag;  /* of a function: that of the context of its calls, or 0 */
    };
} Tally;

typedef struct {
    uint64_t accesses[ACCESS_KIND_COUNT];
    uint64_t ticks, allocations, calls;
    Cells conditional, indirect;
    uint64_t misses[ACCESS_KIND_COUNT][2];
} TallySums;

/* For at most this many tallies between two calls of the next. */
void tally_sums_init(size_t limit);

/* Once all tallies have been sent. */
void tally_sums_forget(void);

TallySums *tally_sums_of(Tally *tally);

/* Empties the packed fields. That is due before any of them overflows. */
void tally_unpack_into(Tally *tally, TallySums *sums);
void tally_unpack(Tally *tally);

void tally_sums_add_to(const TallySums *sums, EngineCosts *costs);

INLINE void tally_add_call(Tally *tally)
{
    if (SELDOM(++tally->packed_branches.word & UINT64_C(1) << (PACKED_CALL_BITS - 1)))
        tally_unpack(tally);
}

/* `packed_misses` has those of the first level by AccessKind, and then their ticks. */
enum { PACKED_MISS_BITS = 12, PACKED_MISS_TICKS = ACCESS_KIND_COUNT * PACKED_MISS_BITS };

INLINE void tally_add_miss(Tally *tally, const Miss *miss)
{
    const uint64_t top_bit_of_each_field = UINT64_C(0x8000000800800800);
    tally->packed_misses += ((uint64_t)!miss->is_hit << miss->kind * PACKED_MISS_BITS) +
                            ((uint64_t)miss->ticks << PACKED_MISS_TICKS);
    if (SELDOM(miss->misses_last_level))
        tally_sums_of(tally)->misses[miss->kind][1]++;
    if (SELDOM(tally->packed_misses & top_bit_of_each_field))
        tally_unpack(tally);
}

bool tally_is_worth_sending(const Tally *tally);

/* Sends any costs that it has, and empties it. `function` is the start of machine code, or 0. */
void tally_send(Tally *tally, uint32_t context, Addr function);
