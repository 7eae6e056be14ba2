/* Iterates a polynomial by Horner's rule, or by Estrin's. */
#include "pair.h"

enum { ROUNDS = 3500000 };
static const double c[] = {0.31, 0.22, -0.13, 0.09, -0.05, 0.04, -0.02, 0.01};

static double evaluate(double x)
{
    if (AFTER) {
        double square = x * x;
        double low = c[0] + c[1] * x + (c[2] + c[3] * x) * square;
        double high = c[4] + c[5] * x + (c[6] + c[7] * x) * square;
        return low + high * (square * square);
    }
    double value = c[7];
    for (int i = 6; i >= 0; i--)
        value = value * x + c[i];
    return value;
}

int main(void)
{
    uint64_t sum = 0;
    double x = 0;
    for (int round = 0; round < ROUNDS; round++) {
        x = evaluate(x + (round & 3) / 8.0);
        sum += (uint64_t)(x * 100);
    }
    return report(sum);
}
