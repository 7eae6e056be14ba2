/* Walks a state machine whose table has 128 KB, or 32 KB in a narrower type. */
#include "pair.h"

enum { ROUNDS = 10000000 };
enum { STATES = 1024, INPUTS = 16 };
#if AFTER
static uint16_t next_state[STATES][INPUTS];
#else
static uint64_t next_state[STATES][INPUTS];
#endif

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < STATES * INPUTS; i++)
        next_state[i / INPUTS][i % INPUTS] = (uint16_t)(next_random() % STATES);
    uint64_t state = 0;
    for (int round = 0; round < ROUNDS; round++) {
        state = next_state[state][next_random() % INPUTS];
        sum += state;
    }
    return report(sum);
}
