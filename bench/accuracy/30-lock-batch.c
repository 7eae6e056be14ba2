/* Takes a lock for each item, or for each batch of 16. */
#include <pthread.h>

#include "pair.h"

enum { ROUNDS = 190000 };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t totals[256];

APART static void record(const uint32_t *items, int count)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++)
        totals[items[i] % 256] += items[i];
    pthread_mutex_unlock(&lock);
}

int main(void)
{
    uint64_t sum = 0;
    uint32_t items[16];
    for (int round = 0; round < ROUNDS; round++) {
        fill_randomly(items, 16, 4096);
        if (AFTER)
            record(items, 16);
        else
            for (int i = 0; i < 16; i++)
                record(&items[i], 1);
    }
    sum = totals[7];
    return report(sum);
}
