/* Copies the values under a limit with a branch, or without. */
#include "pair.h"

enum { ROUNDS = 260 };
enum { COUNT = 100000 };
static uint32_t values[COUNT], kept[COUNT];

APART static size_t filter(uint32_t limit)
{
    size_t count = 0;
    for (int i = 0; i < COUNT; i++) {
        if (AFTER) {
            kept[count] = values[i];
            count += values[i] < limit;
        } else if (values[i] < limit) {
            kept[count++] = values[i];
        }
    }
    return count;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(values, COUNT, 1000);
    for (int round = 0; round < ROUNDS; round++)
        sum += kept[filter(300) / 2];
    return report(sum);
}
