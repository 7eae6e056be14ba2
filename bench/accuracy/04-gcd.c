/* Finds greatest common divisors by remainders, or by shifts. */
#include "pair.h"

enum { ROUNDS = 450000 };
APART static uint32_t by_remainders(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

APART static uint32_t by_shifts(uint32_t a, uint32_t b)
{
    int shift = __builtin_ctz(a | b);
    a >>= __builtin_ctz(a);
    while (b) {
        b >>= __builtin_ctz(b);
        uint32_t low = a < b ? a : b, high = a < b ? b : a;
        a = low;
        b = high - low;
    }
    return a << shift;
}

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t a = next_random() + 1, b = next_random() + 1;
        sum += AFTER ? by_shifts(a, b) : by_remainders(a, b);
    }
    return report(sum);
}
