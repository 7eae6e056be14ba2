/* Takes a polynomial hash by single values, or by four at a time. */
#include "pair.h"

enum { ROUNDS = 12000 };
enum { COUNT = 4096 };
static uint32_t values[COUNT];

APART static uint64_t hash(uint64_t state)
{
    const uint64_t k = 1000003;
    if (AFTER)
        for (int i = 0; i < COUNT; i += 4)
            state = state * (k * k * k * k) + values[i] * (k * k * k) + values[i + 1] * (k * k) +
                    values[i + 2] * k + values[i + 3];
    else
        for (int i = 0; i < COUNT; i++)
            state = state * k + values[i];
    return state;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(values, COUNT, 256);
    for (int round = 0; round < ROUNDS; round++)
        sum = hash(sum);
    return report(sum);
}
