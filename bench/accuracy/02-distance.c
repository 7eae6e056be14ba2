/* Counts the points in a circle by their distance, or by its square. */
#include <math.h>

#include "pair.h"

enum { ROUNDS = 3600 };
enum { COUNT = 4000 };
static uint32_t xs[COUNT], ys[COUNT];

APART static uint64_t count_within(double radius)
{
    uint64_t count = 0;
    for (int i = 0; i < COUNT; i++) {
        double x = xs[i], y = ys[i], square = x * x + y * y;
        count += AFTER ? square < radius * radius : sqrt(square) < radius;
    }
    return count;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(xs, COUNT, 1000);
    fill_randomly(ys, COUNT, 1000);
    for (int turn = 0; turn < ROUNDS; turn++)
        sum += count_within(500.5 + turn % 100);
    return report(sum);
}
