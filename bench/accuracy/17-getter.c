/* Reads pixels through a function in another file, or through an inline one. */
#include "pair.h"

enum { ROUNDS = 930 };
enum { SIDE = 128 };
static uint32_t pixels[SIDE * SIDE];
#if AFTER
#define LINKAGE inline
#else
#define LINKAGE APART
#endif

static LINKAGE uint32_t pixel_at(int x, int y)
{
    return x < 0 || y < 0 ? 0 : pixels[y * SIDE + x];
}

APART static uint64_t brightness(int side)
{
    uint64_t total = 0;
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            total += pixel_at(x, y);
    return total;
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(pixels, SIDE * SIDE, 256);
    for (int round = 0; round < ROUNDS; round++)
        sum += brightness(SIDE);
    return report(sum);
}
