/* Keeps reference counts with atomics, or with plain numbers. */
#include "pair.h"

enum { ROUNDS = 5600000 };
static uint64_t references[64];

APART static uint64_t change(uint64_t *count, uint64_t step)
{
    return AFTER ? (*count += step) : __atomic_add_fetch(count, step, __ATOMIC_SEQ_CST);
}

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t *count = &references[next_random() % 64];
        sum += change(count, 2);
        sum += change(count, UINT64_MAX);
    }
    return report(sum);
}
