/* Mixes two signals through pointers that may overlap, or through ones that cannot. */
#include "pair.h"

enum { ROUNDS = 18000 };
enum { COUNT = 2048 };
static uint32_t mixed[COUNT], voice[COUNT];
#if AFTER
#define UNSHARED restrict
#else
#define UNSHARED
#endif

APART static void mix(uint32_t *UNSHARED to, const uint32_t *UNSHARED from)
{
    for (int i = 0; i < COUNT; i++)
        to[i] = (to[i] + 3 * from[i]) >> 2;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(voice, COUNT, 65536);
    for (int round = 0; round < ROUNDS; round++) {
        mix(mixed, voice);
        sum += mixed[round % COUNT];
    }
    return report(sum);
}
