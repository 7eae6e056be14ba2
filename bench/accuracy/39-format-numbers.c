/* Builds a line of numbers with snprintf, or by hand. */
#include "pair.h"

enum { ROUNDS = 3700 };
static size_t put_number(char *to, uint32_t number)
{
    if (!AFTER)
        return (size_t)snprintf(to, 12, "%u,", number);
    char digits[10];
    size_t count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    for (size_t i = 0; i < count; i++)
        to[i] = digits[count - 1 - i];
    to[count] = ',';
    return count + 1;
}

int main(void)
{
    uint64_t sum = 0;
    static char line[1300];
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = 0;
        for (int i = 0; i < 100; i++)
            length += put_number(line + length, next_random() >> i % 24);
        sum += length + (unsigned char)line[length / 2];
    }
    return report(sum);
}
