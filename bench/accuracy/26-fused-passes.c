/* Makes three passes over 32 MB, or one that does all three steps. */
#include "pair.h"

enum { ROUNDS = 3 };
enum { COUNT = 4 << 20 };
static uint64_t values[COUNT];

APART static uint64_t update(void)
{
    uint64_t total = 0;
    if (AFTER) {
        for (size_t i = 0; i < COUNT; i++) {
            values[i] = (values[i] + i) ^ (values[i] + i) >> 3;
            total += values[i];
        }
        return total;
    }
    for (size_t i = 0; i < COUNT; i++)
        values[i] += i;
    for (size_t i = 0; i < COUNT; i++)
        values[i] ^= values[i] >> 3;
    for (size_t i = 0; i < COUNT; i++)
        total += values[i];
    return total;
}

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += update();
    return report(sum);
}
