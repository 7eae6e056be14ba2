/* Steps round a ring buffer with a remainder, or with a comparison. */
#include "pair.h"

enum { ROUNDS = 11000 };
static uint32_t ring[1000];

APART static uint64_t walk(uint32_t size)
{
    uint64_t sum = 0;
    uint32_t at = 0;
    for (int i = 0; i < 2000; i++) {
        sum += ring[at];
        at += 7;
        if (!AFTER)
            at %= size;
        else if (at >= size)
            at -= size;
    }
    return sum;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(ring, 1000, 100);
    for (int round = 0; round < ROUNDS; round++)
        sum += walk(1000);
    return report(sum);
}
