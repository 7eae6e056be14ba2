/* Sorts numbers with qsort, or by their bytes. */
#include "pair.h"

enum { ROUNDS = 13 };
enum { COUNT = 50000 };
static uint32_t values[COUNT], spare[COUNT];

static void sort_by_byte(const uint32_t *from, uint32_t *to, int shift)
{
    uint32_t starts[257] = {0};
    for (int i = 0; i < COUNT; i++)
        starts[(from[i] >> shift & 255) + 1]++;
    for (int i = 0; i < 256; i++)
        starts[i + 1] += starts[i];
    for (int i = 0; i < COUNT; i++)
        to[starts[from[i] >> shift & 255]++] = from[i];
}

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        fill_randomly(values, COUNT, UINT32_MAX);
        if (AFTER)
            for (int shift = 0; shift < 32; shift += 16) {
                sort_by_byte(values, spare, shift);
                sort_by_byte(spare, values, shift + 8);
            }
        else
            qsort(values, COUNT, sizeof *values, compare_numbers);
        sum += values[COUNT / 2];
    }
    return report(sum);
}
