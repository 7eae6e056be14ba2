/* Writes a log with a flush after each line, or with a buffer. */
#include "pair.h"

enum { ROUNDS = 220000 };

int main(void)
{
    uint64_t sum = 0;
    FILE *log = fopen("/dev/null", "w");
    if (!log)
        return 1;
    for (int round = 0; round < ROUNDS; round++) {
        sum += (uint64_t)fprintf(log, "request %d took %u ms\n", round, next_random() % 500);
        if (!AFTER)
            fflush(log);
    }
    fclose(log);
    return report(sum);
}
