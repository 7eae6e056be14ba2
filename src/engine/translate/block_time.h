/*
 * How long a block takes if nothing misses and its branch is predicted. That is the time of its
 * slowest part: issuing its instructions, its busiest unit, or its longest chain.
 */
#pragma once

#include "engine/sim/processor.h"
#include "engine/translate/sums.h"

typedef struct {
    uint16_t ticks; /* at the start of an instruction: its share of the block's */
    Wait wait;      /* of a load */
} StatementTime;

/* By statement. They last until the block is translated. */
const StatementTime *block_time_find(const IRSB *in, const Sum *sums);
