/* Splits orders by their size as they came, or after sorting them. */
#include "pair.h"

enum { ROUNDS = 170 };
enum { COUNT = 100000 };
static uint32_t orders[COUNT], large[256];

APART static uint64_t split(void)
{
    uint64_t small = 0;
    for (int i = 0; i < COUNT; i++) {
        if (orders[i] >= 128)
            large[i & 255] += orders[i];
        else
            small += orders[i];
    }
    return small;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(orders, COUNT, 256);
    if (AFTER)
        qsort(orders, COUNT, sizeof *orders, compare_numbers);
    for (int round = 0; round < ROUNDS; round++)
        sum += split();
    for (int i = 0; i < 256; i++)
        sum += large[i];
    return report(sum);
}
