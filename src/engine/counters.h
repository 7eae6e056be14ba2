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

typedef struct {
    StaticCosts sum;       /* with the offset of the last instruction, which is the branch */
    uint16_t branch;       /* a BranchKind; a conditional one has a Stretch for each outcome */
    uint16_t first, count; /* its StaticCosts in the block's list; only for a profile of several */
    uint16_t code_offset;  /* where the translation needs the address of the cells */
} Stretch;

/*
 * A conditional branch counts in the cell of the predictor's state, and an indirect one in cell 1
 * if it is mispredicted. All else counts in cell 0.
 */
typedef uint64_t Cells[STATE_COUNT];

/* No block has more stretches, or more instructions over all its stretches. */
enum { BLOCK_STRETCH_LIMIT = 4096 };

void counters_init(void);

/* Whether another block might find no room. */
bool counters_are_nearly_full(void);

/* Frees every counter, and keeps the totals. No translation that has one may be left. */
void counters_forget(void);

/*
 * Stretches with equal events share their cells, which then lie in the first 2 GiB. For a profile,
 * only those of the same instructions do.
 */
uint64_t *counters_cells(Addr block, const Stretch *stretch, const StaticCosts *instructions);

/* All 13 events since the program started or counters_restart. */
EngineCosts counters_read(void);

/* For a forked child. */
void counters_restart(void);

typedef void CostSink(Addr instruction, EngineEvent event, uint64_t count);

/* Gives `sink` each instruction's events since the last call, but for misses. */
void counters_hand_over(CostSink *sink);
