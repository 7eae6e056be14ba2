/* The commonest costs of a Tally in two words, so that a back end can add them up in registers. */
#pragma once

#include "engine/sim/predictor.h"
#include "engine/sim/stretch.h"

/*
 * A stretch's weight is at least what it adds to any field, as a share of that field's room. So no
 * field overflows before the weight has, and three times its limit still fits.
 */
enum { WEIGHT_BITS = 12, PACKED_COUNT_BITS = 14, PACKED_CELL_BITS = 12, PACKED_TICK_BITS = 24 };

typedef union {
    __extension__ struct {
        uint64_t reads : PACKED_COUNT_BITS;
        uint64_t writes : PACKED_COUNT_BITS;
        uint64_t predicted : PACKED_CELL_BITS; /* these three count conditional branches */
        uint64_t missed_by_short : PACKED_CELL_BITS;
        uint64_t missed_by_both : PACKED_CELL_BITS;
        uint64_t fetches : PACKED_COUNT_BITS;
        uint64_t allocations : PACKED_COUNT_BITS;
        uint64_t ticks : PACKED_TICK_BITS;
        uint64_t weight : WEIGHT_BITS;
    };
    uint64_t words[2];
} PackedCosts;

enum { PACKED_CALL_BITS = 2 * PACKED_COUNT_BITS };

/* What is too rare for a register. The weight of the same stretches limits its cells too. */
typedef union {
    __extension__ struct {
        uint64_t calls : PACKED_CALL_BITS;
        uint64_t predicted : PACKED_CELL_BITS; /* these three count indirect branches */
        uint64_t missed_by_short : PACKED_CELL_BITS;
        uint64_t missed_by_both : PACKED_CELL_BITS;
    };
    uint64_t word;
} PackedBranches;

/* By Cell: what a branch adds to the first word of either. */
extern const uint64_t packed_cells[CELL_COUNT];

/* Without its branch. */
PackedCosts packed_costs_of(StaticCosts costs);
