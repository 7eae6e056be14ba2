/*
 * The last-level cache. Nothing waits for its answers, so the misses of the first level are queued
 * in program order and simulated in batches, which lets their sets be prefetched.
 */
#pragma once

#include "engine/sim/miss_filter.h"

typedef struct {
    uint64_t address;
    uint64_t instruction;
    uint32_t context_tag; /* meaningful only for a profile */
    uint8_t size;
    uint8_t wait; /* a Wait */
    uint8_t kind; /* an AccessKind */
    bool is_hit;  /* no miss after all, but the first use of a line since it was unmapped */

    /* Once it has been simulated. */
    bool misses_last_level;
    uint16_t ticks;

    uint32_t tally; /* the low half of its address */
} Miss;

enum { MISS_QUEUE_SIZE = 128, PREFETCH_DISTANCE = 16 };

typedef struct {
    size_t count;
    Miss misses[MISS_QUEUE_SIZE + PREFETCH_DISTANCE];
} MissQueue;

extern MissQueue miss_queue;

/* The tag of the profile's context that is running, and the last tally used. Each miss has both. */
extern uint32_t current_tag;
extern struct Tally *running_tally;

typedef void MissListener(const Miss *misses, size_t count);

/* `may_use_avx2` needs a processor that has it. With no `listener`, misses may be filtered. */
void last_level_init(Geometry geometry, bool may_use_avx2, MissListener *listener);

/* Returns true if the queue is now full. */
INLINE bool last_level_enqueue(uint64_t address, uint32_t size, uint64_t instruction,
                               AccessKind kind, Wait wait, bool is_hit)
{
    /* The compiler would make a whole Miss on the stack, and wait for its bytes to copy it. */
    Miss *miss = &miss_queue.misses[miss_queue.count];
    miss->address = address;
    miss->instruction = instruction;
    miss->context_tag = current_tag;
    miss->size = (uint8_t)size;
    miss->wait = (uint8_t)wait;
    miss->kind = (uint8_t)kind;
    miss->is_hit = is_hit;
    miss->misses_last_level = false;
    miss->ticks = 0;
    miss->tally = (uint32_t)(uintptr_t)running_tally;
    if (miss_filter.is_on)
        miss_filter_note_queued(address, size);
    return ++miss_queue.count == MISS_QUEUE_SIZE;
}

/* Simulates the queue, and shows it to the listener. */
void last_level_drain(void);

/* The misses of both levels so far, and their ticks. The other events are 0. */
EngineCosts last_level_misses(void);
