/* Calls a method of shapes in mixed order, or grouped by class. */
#include "pair.h"

enum { ROUNDS = 210 };
enum { COUNT = 50000 };
static struct shape {
    uint64_t (*area)(uint64_t);
    uint64_t size;
} shapes[COUNT];

static uint64_t square(uint64_t size)
{
    return size * size;
}

static uint64_t triangle(uint64_t size)
{
    return size * size / 2;
}

static uint64_t circle(uint64_t size)
{
    return size * size * 201 / 256;
}

APART static uint64_t total_area(void)
{
    uint64_t total = 0;
    for (int i = 0; i < COUNT; i++)
        total += shapes[i].area(shapes[i].size);
    return total;
}

int main(void)
{
    uint64_t sum = 0;
    uint64_t (*const classes[])(uint64_t) = {square, triangle, circle};
    static uint32_t kinds[COUNT];
    fill_randomly(kinds, COUNT, 3);
    int grouped = 0;
    for (uint32_t kind = 0; kind < 3; kind++)
        for (int i = 0; i < COUNT; i++)
            if (kinds[i] == kind)
                shapes[AFTER ? grouped++ : i] = (struct shape){classes[kind], (uint64_t)i % 100};
    for (int round = 0; round < ROUNDS; round++)
        sum += total_area();
    return report(sum);
}
