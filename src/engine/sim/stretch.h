/* A stretch is straight code that ends at an exit of its block, so its events are known ahead. */
#pragma once

#include "engine/core/basics.h"
#include "engine/events.h"

/* The events of one instruction within a stretch, or the sum over several. */
typedef struct {
    uint16_t offset; /* of the instruction in its block */
    uint16_t accesses[ACCESS_KIND_COUNT];
    uint16_t ticks; /* with no miss and no misprediction */
    uint16_t allocations;
} StaticCosts;

/* How a stretch changes the context, in a profile. */
typedef enum {
    TRANSFER_NONE,
    TRANSFER_ENTRY, /* it is empty, and stands before the first instruction of a function */
    TRANSFER_CALL,
    TRANSFER_JUMP,
    TRANSFER_INDIRECT_JUMP,
    TRANSFER_RETURN,
    TRANSFER_UNWIND, /* an indirect jump that sets the stack pointer, as longjmp does */
} Transfer;

typedef struct {
    StaticCosts sum;        /* with the offset of the last instruction, which is the branch */
    uint8_t branch;         /* a BranchKind; a conditional one has a Stretch for each outcome */
    uint8_t transfer;       /* a Transfer */
    uint16_t length;        /* of the last instruction */
    uint16_t staying_ticks; /* in place of those of `sum`, if it does not leave by its side exit */

    /* For a profile of machine code. */
    bool is_tallied;       /* its function has no lines, so its events are added to one sum */
    uint16_t first, count; /* its StaticCosts in the block's list, or none if `sum` is all */
    int32_t target;        /* of a TRANSFER_JUMP, from the start of the block */

    /*
     * Where a back end's code gets the address of the counter, and the tag; or 0. A stretch that is
     * tallied has the address of its packed costs in place of a counter's.
     */
    uint16_t cells_offset, tag_offset;
} Stretch;

/* No block has more stretches, or more instructions over all its stretches. */
enum { BLOCK_STRETCH_LIMIT = 4096 };

static inline bool stretch_is_empty(const Stretch *stretch)
{
    const uint16_t *accesses = stretch->sum.accesses;
    return !accesses[ACCESS_FETCH] && !accesses[ACCESS_READ] && !accesses[ACCESS_WRITE] &&
           !stretch->sum.allocations && stretch->branch == BRANCH_NONE;
}

/* The same code, where it does not leave by its side exit. */
static inline Stretch stretch_staying(Stretch leaving)
{
    if (leaving.branch != BRANCH_NONE)
        leaving.branch = leaving.branch == BRANCH_TAKEN ? BRANCH_NOT_TAKEN : BRANCH_TAKEN;
    leaving.sum.ticks = leaving.staying_ticks;
    return leaving;
}
