/*
 * The portable back end simulates nothing in translated code. That only writes a trace of what has
 * run, and a loop in C simulates the trace in batches. Intermediate code has no branches within a
 * block, and each call in it costs the registers that it may change, so this is the faster way.
 *
 * Accesses fill a buffer from its start, and stretches from its end. Two words of the guest's state
 * point to the next free place of each.
 */
#pragma once

#include "engine/core/options.h"
#include "engine/profile/tallies.h"
#include "engine/translate/backend.h"

enum { TRACE_ACCESSES = SHADOW_BACKEND, TRACE_STRETCHES = SHADOW_BACKEND + sizeof(Addr) };

/* Translated code stores each of these unions as one word. */
typedef union {
    __extension__ struct {
        uint8_t last_start; /* as for first_level_try_hit, which gives the size too */
        uint8_t kind;       /* an AccessKind */
        /* Of data: the instruction, which valgrind keeps far below 2^46. Of a fetch: its
         * known_size, which the rest leaves out. */
        uint64_t more : 46;
        uint64_t wait : 2;
    };
    uint64_t word;
} AccessFacts;

/* The first three have room for the sums over a batch, so that one addition makes them all. */
typedef union {
    __extension__ struct {
        uint64_t fetches : 16, reads : 12, writes : 12;
        uint8_t branch; /* a BranchKind */
        uint16_t place; /* its predictor_row, or if it is indirect its predictor_index */
    };
    uint64_t word;
} StretchFacts;

/* The same for both outcomes of a branch. */
typedef union {
    __extension__ struct {
        uint16_t ticks[2]; /* the second is for BRANCH_TAKEN */
        uint16_t long_row, allocations;
    };
    uint64_t word;
} TimeFacts;

typedef struct {
    Addr address;
    AccessFacts facts;
} TracedAccess;

/* Only what the block's end and the kind of profile need is written. */
typedef struct {
    StretchFacts facts;
    TimeFacts time;
    union {
        Addr target;
        Tally *tally; /* that was running, once the stretch has been counted */
    };
    uint32_t access_count, tag; /* of its context */
    uint64_t id;                /* a stretch_id */
    Addr stack_pointer;
} TracedStretch;

INLINE uint16_t traced_ticks(const TracedStretch *stretch)
{
    return stretch->time.ticks[stretch->facts.branch == BRANCH_TAKEN];
}

INLINE void traced_add_to_tally(const TracedStretch *stretch, size_t cell, Tally *tally)
{
    StretchFacts facts = stretch->facts;
    TallySums *sums = tally_sums_of(tally);
    sums->accesses[ACCESS_FETCH] += facts.fetches;
    sums->accesses[ACCESS_READ] += facts.reads;
    sums->accesses[ACCESS_WRITE] += facts.writes;
    sums->ticks += traced_ticks(stretch);
    sums->allocations += stretch->time.allocations;
    (facts.branch == BRANCH_INDIRECT ? sums->indirect : sums->conditional)[cell] +=
        facts.branch != BRANCH_NONE;
}

/* Less than a very long line would allow only leaves more to the slow path. */
static inline size_t trace_line_size(AccessKind kind)
{
    Geometry geometry = kind == ACCESS_FETCH ? options.instructions : options.data;
    return MIN((size_t)1 << geometry.line_bits, UINT8_MAX + 1);
}

/* A block starts with a call of trace_simulate if less than this is free. Any block fits in it. */
enum { TRACE_RESERVE = BLOCK_ITEM_LIMIT * (sizeof(TracedAccess) + sizeof(TracedStretch)) };

/* Gives the buffer to a thread that is about to run translated code. */
void trace_open(GuestState *guest);

/* Empties the buffer, if a thread has it. */
void trace_simulate(void);

/* After that, once the thread has left translated code. */
void trace_close(void);
