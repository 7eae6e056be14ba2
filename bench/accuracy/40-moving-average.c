/* Sums each window of samples afresh, or slides one sum along. */
#include "pair.h"

enum { ROUNDS = 660 };
enum { COUNT = 10000 };
static uint32_t samples[COUNT], means[COUNT];

APART static void smooth(int window)
{
    uint32_t total = 0;
    for (int i = 0; i < window; i++)
        total += samples[i];
    for (int i = window; i < COUNT; i++) {
        if (AFTER) {
            total += samples[i] - samples[i - window];
        } else {
            total = 0;
            for (int j = 0; j < window; j++)
                total += samples[i - j];
        }
        means[i] = total / (uint32_t)window;
    }
}

int main(void)
{
    uint64_t sum = 0;
    fill_randomly(samples, COUNT, 1000);
    for (int round = 0; round < ROUNDS; round++) {
        smooth(8);
        sum += means[round % COUNT];
    }
    return report(sum);
}
