/* Copies strings with a loop, or with strlen and memcpy. */
#include "pair.h"

enum { ROUNDS = 1100 };
enum { COUNT = 500, LONGEST = 200 };
static char lines[COUNT][LONGEST], page[COUNT * LONGEST];

APART static size_t append(char *to, const char *from)
{
    size_t length = 0;
    if (AFTER) {
        length = strlen(from);
        memcpy(to, from, length + 1);
    } else {
        while ((to[length] = from[length]))
            length++;
    }
    return length;
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < COUNT; i++)
        memset(lines[i], 'a' + i % 26, next_random() % LONGEST);
    for (int round = 0; round < ROUNDS; round++) {
        size_t length = 0;
        for (int i = 0; i < COUNT; i++)
            length += append(page + length, lines[i]);
        sum += length + (unsigned char)page[round];
    }
    return report(sum);
}
