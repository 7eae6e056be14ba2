/* Marks the numbers seen in 4 MB of bytes, or in 512 KB of bits. */
#include "pair.h"

enum { ROUNDS = 15000000 };
enum { RANGE = 1 << 22 };
static uint8_t bytes[RANGE];
static uint64_t bits[RANGE / 64];

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t number = next_random() % RANGE;
        if (AFTER) {
            sum += bits[number / 64] >> number % 64 & 1;
            bits[number / 64] |= UINT64_C(1) << number % 64;
        } else {
            sum += bytes[number];
            bytes[number] = 1;
        }
    }
    return report(sum);
}
