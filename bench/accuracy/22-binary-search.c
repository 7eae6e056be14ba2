/* Searches a sorted array with an early exit, or with a fixed number of steps. */
#include "pair.h"

enum { ROUNDS = 870000 };
enum { COUNT = 20000 };
static uint32_t keys[COUNT];

APART static uint32_t contains(uint32_t key)
{
    size_t low = 0, high = COUNT;
    if (AFTER) {
        for (size_t length = COUNT; length > 1; length -= length / 2)
            low += keys[low + length / 2] <= key ? length / 2 : 0;
        return keys[low] == key;
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (keys[middle] == key)
            return 1;
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 1; i < COUNT; i++)
        keys[i] = keys[i - 1] + 1 + next_random() % 4;
    for (int round = 0; round < ROUNDS; round++)
        sum += contains(next_random() % 50000);
    return report(sum);
}
