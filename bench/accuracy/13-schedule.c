/* Follows a schedule of 1,500 steps by a test at each, or by two lists of steps. */
#include "pair.h"

enum { ROUNDS = 28000 };
enum { PERIOD = 1500 };
static uint32_t is_busy[PERIOD], work[PERIOD], steps[2][PERIOD], counts[2];

APART static uint64_t follow(void)
{
    uint64_t idle = 0;
    if (AFTER) {
        for (uint32_t i = 0; i < counts[1]; i++)
            work[steps[1][i]] += 3;
        for (uint32_t i = 0; i < counts[0]; i++)
            idle += steps[0][i];
        return idle;
    }
    for (uint32_t i = 0; i < PERIOD; i++) {
        if (is_busy[i])
            work[i] += 3;
        else
            idle += i;
    }
    return idle;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(is_busy, PERIOD, 2);
    for (uint32_t i = 0; i < PERIOD; i++)
        steps[is_busy[i]][counts[is_busy[i]]++] = i;
    for (int round = 0; round < ROUNDS; round++)
        sum += follow() + work[round % PERIOD];
    return report(sum);
}
