/* Updates accounts of 48 MB at random, or of 6 MB with their notes kept apart. */
#include "pair.h"

enum { ROUNDS = 2700000 };
enum { COUNT = 375000 };
static struct {
    uint64_t balance, visits;
#if !AFTER
    char note[112];
#endif
} accounts[COUNT];

int main(void)
{
    uint64_t sum = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t at = next_random() % COUNT;
        accounts[at].balance += at;
        sum += accounts[at].balance + accounts[at].visits++;
    }
    return report(sum);
}
