/* Folds an array through a callback, or with a loop of its own. */
#include "pair.h"

enum { ROUNDS = 11000 };
enum { COUNT = 3000 };
static uint32_t values[COUNT];

static void add_square(uint64_t *total, uint64_t value)
{
    *total += value * value;
}

APART static void for_each(void (*visit)(uint64_t *, uint64_t), uint64_t *total)
{
    for (int i = 0; i < COUNT; i++)
        (AFTER ? add_square : visit)(total, values[i]);
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(values, COUNT, 1000);
    for (int round = 0; round < ROUNDS; round++)
        for_each(add_square, &sum);
    return report(sum);
}
