/* Transposes a picture row by row, or in tiles. */
#include "pair.h"

enum { ROUNDS = 54 };
enum { WIDTH = 1280, HEIGHT = 960, TILE_WIDTH = AFTER ? 16 : WIDTH, TILE_HEIGHT = 16 };
static uint32_t picture[HEIGHT * WIDTH], turned[WIDTH * HEIGHT];

APART static void transpose(void)
{
    for (int top = 0; top < HEIGHT; top += TILE_HEIGHT)
        for (int left = 0; left < WIDTH; left += TILE_WIDTH)
            for (int y = top; y < top + TILE_HEIGHT; y++)
                for (int x = left; x < left + TILE_WIDTH; x++)
                    turned[x * HEIGHT + y] = picture[y * WIDTH + x];
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(picture, WIDTH * HEIGHT, 256);
    for (int round = 0; round < ROUNDS; round++) {
        transpose();
        sum += turned[round];
    }
    return report(sum);
}
