/*
 * Counts instructions, accesses and branches. A stretch is straight code that ends at an exit of
 * its block, so its events are known when it is translated, and one counter stands for them all.
 */
#pragma once

#include "engine/predictor.h"
#include "engine/protocol.h"

typedef enum { BRANCH_NONE, BRANCH_NOT_TAKEN, BRANCH_TAKEN, BRANCH_INDIRECT } BranchKind;

/* The events of one instruction within a stretch, or the sum over several. */
typedef struct {
    uint16_t offset; /* of the instruction in its block */
    uint16_t fetches, reads, writes;
} StaticCosts;

/* How a stretch changes the context, in a profile of machine code. */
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
    StaticCosts sum;       /* with the offset of the last instruction, which is the branch */
    uint8_t branch;        /* a BranchKind; a conditional one has a Stretch for each outcome */
    uint8_t transfer;      /* a Transfer */
    uint16_t cells_offset; /* where the translation needs the address of the cells, or 0 */

    /* For a profile of machine code. */
    uint16_t tag_offset;   /* where the translation needs the stretch's tag */
    uint16_t first, count; /* its StaticCosts in the block's list, or none if `sum` is all */
    int32_t target;        /* of a TRANSFER_JUMP, from the start of the block */
} Stretch;

/*
 * A conditional branch counts in the cell of the predictor's state, and an indirect one in cell 1
 * if it is mispredicted. All else counts in cell 0.
 */
typedef uint64_t Cells[STATE_COUNT];

/* No block has more stretches, or more instructions over all its stretches. */
enum { BLOCK_STRETCH_LIMIT = 4096 };

/* Whether another block might find no room. */
bool counters_are_nearly_full(void);

/* Frees every counter, and keeps the totals. No translation that has one may be left. */
void counters_forget(void);

/* Stretches with equal events share their cells, which lie in the first 2 GiB. */
uint64_t *counters_cells(const Stretch *stretch);

/* Adds what the cells of a branch have counted. */
void counters_add_branches(EngineCosts *costs, BranchKind branch, const Cells of_branch);

/* All 13 events since the program started or counters_restart. */
EngineCosts counters_read(void);

/* To be called only to change it. What happens while it is off is simulated, but not counted. */
void counters_set_counting(bool counts);
bool counters_are_counting(void);

/* For a forked child. */
void counters_restart(void);
