/* Takes a dot product with one running sum, or with four. */
#include "pair.h"

enum { ROUNDS = 36000 };
enum { COUNT = 2000 };
static double left[COUNT], right[COUNT];

APART static double dot(void)
{
    double a = 0, b = 0, c = 0, d = 0;
    if (AFTER)
        for (int i = 0; i < COUNT; i += 4) {
            a += left[i] * right[i];
            b += left[i + 1] * right[i + 1];
            c += left[i + 2] * right[i + 2];
            d += left[i + 3] * right[i + 3];
        }
    else
        for (int i = 0; i < COUNT; i++)
            a += left[i] * right[i];
    return a + b + c + d;
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < COUNT; i++) {
        left[i] = next_random() % 100;
        right[i] = next_random() % 100;
    }
    for (int round = 0; round < ROUNDS; round++)
        sum += (uint64_t)dot();
    return report(sum);
}
