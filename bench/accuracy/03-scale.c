/* Scales samples by a division, or by the reciprocal. */
#include "pair.h"

enum { ROUNDS = 16000 };
enum { COUNT = 3000 };
static double samples[COUNT], scaled[COUNT];

APART static void scale(int count, double peak)
{
    for (int i = 0; i < count; i++)
        scaled[i] = AFTER ? samples[i] * (1 / peak) : samples[i] / peak;
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < COUNT; i++)
        samples[i] = next_random();
    for (int round = 0; round < ROUNDS; round++) {
        scale(COUNT, 1024);
        sum += (uint64_t)scaled[round % COUNT];
    }
    return report(sum);
}
