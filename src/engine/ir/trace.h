/*
 * The portable back end simulates nothing in translated code. That only writes a trace of what has
 * run, and a loop in C simulates the trace in batches. Intermediate code has no branches within a
 * block, and each call in it costs the registers that it may change, so this is the faster way.
 *
 * Accesses fill a buffer from its start, and stretches from its end. Two words of the guest's state
 * point to the next free place of each.
 */
#pragma once

#include "engine/translate/backend.h"

enum { TRACE_ACCESSES = SHADOW_BACKEND, TRACE_STRETCHES = SHADOW_BACKEND + sizeof(Addr) };

/* Translated code stores each of these two unions as one constant. */
typedef union {
    struct {
        uint8_t size;
        uint8_t kind : 2;       /* an AccessKind */
        uint8_t known_size : 6; /* as of an Access; the address and size are of the rest */
        __extension__ uint64_t instruction : 48; /* in a profile of machine code */
    };
    uint64_t word;
} AccessFacts;

/* The first three have room for the sums over a batch, so that one addition makes them all. */
typedef union {
    __extension__ struct {
        uint64_t fetches : 18, reads : 12, writes : 12;
        uint64_t traced_accesses : 11;
        uint64_t branch : 2;       /* a BranchKind */
        uint64_t branch_index : 9; /* its predictor_index */
    };
    uint64_t word;
} StretchFacts;

typedef struct {
    Addr address;
    AccessFacts facts;
} TracedAccess;

/* Only what the block's end and the kind of profile need is written. */
typedef struct {
    StretchFacts facts;
    Addr target;
    Addr stack_pointer;
    uint64_t origin; /* for machine code a stretch_id, and for a script the context's tag */
} TracedStretch;

/* A block starts with a call of trace_simulate if less than this is free. Any block fits in it. */
enum { TRACE_RESERVE = BLOCK_ITEM_LIMIT * (sizeof(TracedAccess) + sizeof(TracedStretch)) };

/* Gives the buffer to a thread that is about to run translated code. */
void trace_open(GuestState *guest);

/* Empties the buffer, if a thread has it. */
void trace_simulate(void);

/* After that, once the thread has left translated code. */
void trace_close(void);
