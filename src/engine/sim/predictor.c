#include "engine/sim/predictor.h"

enum { STRONGEST = STATE_COUNT - 1 };

Predictor predictor;
uint32_t predictor_history;

static int next_state(int state, BranchKind kind)
{
    return kind == BRANCH_TAKEN       ? MIN(state + 1, STRONGEST)
           : kind == BRANCH_NOT_TAKEN ? MAX(state - 1, 0)
                                      : state;
}

/* The long history overrules only where it is sure, or it would guess half of what is random. */
static Cell find_cell(int state, int long_state, BranchKind kind)
{
    bool is_taken = kind == BRANCH_TAKEN;
    if (kind == BRANCH_NONE || (state >= STATE_COUNT / 2) == is_taken)
        return CELL_PREDICTED;
    return long_state == (is_taken ? STRONGEST : 0) ? CELL_MISSED_BY_SHORT : CELL_MISSED_BY_BOTH;
}

void predictor_init(void)
{
    for (BranchKind kind = BRANCH_NONE; kind < BRANCH_INDIRECT; kind++) {
        for (int both = 0; both < STATE_COUNT * STATE_COUNT; both++) {
            int state = both % STATE_COUNT;
            int long_state = both / STATE_COUNT;
            predictor.steps[kind][both] =
                (Step)(next_state(state, kind) * STATE_SCALE) |
                (Step)(next_state(long_state, kind) * LONG_STATE_SCALE) << 8 |
                (Step)(find_cell(state, long_state, kind) * sizeof(uint64_t)) << 16;
        }
    }
}
