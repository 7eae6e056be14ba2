/* Clears a table of 4 KB with memset, or only the entries that were used. */
#include "pair.h"

enum { ROUNDS = 64000 };
enum { SIZE = 4096, USED = 24 };
static uint8_t seen[SIZE];

APART static uint64_t count_repeats(size_t size)
{
    uint32_t items[USED];
    uint64_t repeats = 0;
    fill_randomly(items, USED, SIZE);
    for (int i = 0; i < USED; i++)
        repeats += seen[items[i]]++;
    if (AFTER)
        for (int i = 0; i < USED; i++)
            seen[items[i]] = 0;
    else
        memset(seen, 0, size);
    return repeats;
}

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        sum += count_repeats(SIZE);
    return report(sum);
}
