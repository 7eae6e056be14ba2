/* The costs of each of a script's contexts. A back end adds to them directly. */
#pragma once

#include "engine/profile/contexts.h"
#include "engine/sim/last_level.h"
#include "engine/sim/predictor.h"

/* The commonest come first, for the processor's caches. */
typedef struct Tally {
    uint64_t accesses[ACCESS_KIND_COUNT];
    uint64_t ticks;
    Cells conditional;
    uint64_t misses[ACCESS_KIND_COUNT][2];
    Cells indirect;
    uint64_t allocations, calls;
    uint64_t is_listed; /* as one that has costs to send */
} Tally;

INLINE void tally_add_miss(Tally *tally, const Miss *miss)
{
    tally->misses[miss->kind][0] += !miss->is_hit;
    tally->misses[miss->kind][1] += miss->misses_last_level;
    tally->ticks += miss->ticks;
}

/* `function` is the start of one of machine code, or 0. */
void tally_send(const Tally *tally, uint32_t context, Addr function);

extern Tally *tallies; /* by context */

void tallies_init(void);

/* Makes this context the running one. */
void tallies_use(uint32_t context);

void tallies_count_call(uint32_t context);
void tallies_add_misses(const Miss *misses, size_t count);

/* Sends the costs since the last call. */
void tallies_send(void);
