#include "engine/sim/predictor.h"

#define STATE(number) ((number)*STATE_SCALE)

Predictor predictor = {.next_states = {
                           {[STATE(0)] = STATE(0),
                            [STATE(1)] = STATE(0),
                            [STATE(2)] = STATE(1),
                            [STATE(3)] = STATE(2)},
                           {[STATE(0)] = STATE(1),
                            [STATE(1)] = STATE(2),
                            [STATE(2)] = STATE(3),
                            [STATE(3)] = STATE(3)},
                       }};

uint64_t predictor_history;
