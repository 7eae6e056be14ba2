/* Checks a range with an early exit, or with a loop that vectorises. */
#include "pair.h"

enum { ROUNDS = 28000 };
enum { COUNT = 2048 };
static uint32_t values[COUNT];

APART static uint32_t is_in_range(uint32_t limit)
{
    uint32_t faults = 0;
    for (int i = 0; i < COUNT; i++) {
        if (AFTER)
            faults |= values[i] > limit;
        else if (values[i] > limit)
            return 0;
    }
    return !faults;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(values, COUNT, 1000);
    for (int round = 0; round < ROUNDS; round++)
        sum += is_in_range(1000);
    return report(sum);
}
