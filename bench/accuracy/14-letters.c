/* Counts the kinds of character in a short text by tests, or by a table. */
#include "pair.h"

enum { ROUNDS = 6000 };
enum { LENGTH = 3000 };
static unsigned char text[LENGTH], kinds[256];
static uint64_t counts[4];

static unsigned char kind_of(int letter)
{
    if (letter >= 'a' && letter <= 'z')
        return 0;
    if (letter >= '0' && letter <= '9')
        return 1;
    return letter == ' ' ? 2 : 3;
}

APART static void count(void)
{
    for (int i = 0; i < LENGTH; i++)
        counts[AFTER ? kinds[text[i]] : kind_of(text[i])]++;
}

int main(void)
{
    uint64_t sum = 0;
    for (int i = 0; i < 256; i++)
        kinds[i] = kind_of(i);
    for (int i = 0; i < LENGTH; i++)
        text[i] = (unsigned char)"etaoinshr  019,."[next_random() % 16];
    for (int round = 0; round < ROUNDS; round++)
        count();
    sum = counts[0] + 3 * counts[1] + 7 * counts[2];
    return report(sum);
}
