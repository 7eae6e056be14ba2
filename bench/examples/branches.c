/* Takes a branch in a regular or a random pattern: equal work, very different mispredictions. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { STEPS = 1000000 };

int main(int argc, char **argv)
{
    uint32_t random_mask = argc > 1 && strcmp(argv[1], "random") == 0 ? 1 : 0;
    uint32_t state = 1;
    volatile long taken = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        state = state * 1664525 + 1013904223;
        if (((state >> 31 & random_mask) ^ step) & 1)
            taken++;
    }
    printf("%ld\n", taken);
    return 0;
}
