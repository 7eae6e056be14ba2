#include "engine/sim/predictor.h"

#define STATE(number) ((number)*STATE_SCALE)
#define NEXT(a, b, c, d)                                                                           \
    {                                                                                              \
        [STATE(0)] = STATE(a), [STATE(1)] = STATE(b), [STATE(2)] = STATE(c), [STATE(3)] = STATE(d) \
    }

Predictor predictor = {.next_states = {[BRANCH_NONE] = NEXT(0, 1, 2, 3),
                                       [BRANCH_NOT_TAKEN] = NEXT(0, 0, 1, 2),
                                       [BRANCH_TAKEN] = NEXT(1, 2, 3, 3)}};

uint64_t predictor_history;
