/* Maps a scratch buffer for each request, or keeps one. */
#include <sys/mman.h>

#include "pair.h"

enum { ROUNDS = 300 };
enum { SIZE = 1 << 18, COUNT = SIZE / sizeof(uint32_t) };

int main(void)
{
    uint64_t sum = 0;
    uint32_t *scratch = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        if (!scratch)
            scratch = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (scratch == MAP_FAILED)
            return 1;
        fill_randomly(scratch, COUNT, 1024);
        sum += scratch[round];
        if (!AFTER) {
            munmap(scratch, SIZE);
            scratch = NULL;
        }
    }
    return report(sum);
}
