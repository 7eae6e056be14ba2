/* The state of cachegrind's two branch predictors. Translated code updates it by itself. */
#pragma once

#include "engine/core.h"

enum { BRANCH_ADDRESS_BITS = 7, HISTORY_BITS = 7, TARGET_COUNT = 512 };

/*
 * A conditional branch has a state from 0 to 3 for each history of the last outcomes, and is
 * predicted taken in states 2 and 3. A state is stored times STATE_SCALE, so that it can index a
 * Counter's cells.
 */
enum { STATE_COUNT = 4, STATE_SCALE = 8 };

typedef struct {
    /*
     * The history is kept times 2, so that a byte drops its oldest bit. Two rows thus interleave.
     */
    uint8_t states[(1 << BRANCH_ADDRESS_BITS) / 2][2 << HISTORY_BITS];
    uint8_t next_states[2][STATE_COUNT * STATE_SCALE]; /* by outcome and state */
    Addr targets[TARGET_COUNT];                        /* the last of each indirect branch */
} Predictor;

extern Predictor predictor;

/* While translated code runs, a register holds it. */
extern uint64_t predictor_history;

static inline uint8_t *predictor_row(Addr branch)
{
    size_t row = branch % (1 << BRANCH_ADDRESS_BITS);
    return &predictor.states[row / 2][row % 2];
}

static inline Addr *predictor_target(Addr branch)
{
    return &predictor.targets[branch % TARGET_COUNT];
}
