/*
 * Finds the chains of instructions in a block that wait for each other's results. It follows the
 * block several times over, as if it were a loop, so that a chain from one round to the next shows.
 */
#pragma once

#include "engine/translate/operations.h"
#include "engine/translate/sums.h"

/* What a statement asks of the processor. */
typedef struct {
    uint8_t unit;    /* a Unit */
    uint8_t latency; /* in cycles, beyond that of the other statements of its instruction */
    bool is_chained; /* a load whose address depends on a load of the round before */
} ChainLink;

typedef struct {
    ChainLink *links;   /* by statement; they last until the block is translated */
    uint32_t per_round; /* the most cycles that each round adds to a chain */
} Chains;

/* Only in a loop is a value followed through memory. */
Chains chains_find(const IRSB *in, const Sum *sums, bool is_loop);
