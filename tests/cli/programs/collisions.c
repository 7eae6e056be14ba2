/* Uses lines that share a set, a slot or an entry of the miss filter, and drops some pages. */
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { SIZE = 64 << 20, PAGE = 4096, STEPS = 400000, STEPS_PER_DROP = 5000 };

static uint64_t next_random(void)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return state >> 24;
}

static size_t random_offset(void)
{
    static const size_t masks[] = {0x1ffff,   0x1ffff,   0xf03f, 0x38007f,
                                   0x3c0007f, 0x300103f, 0x3f03f};
    size_t mask = masks[next_random() % (sizeof masks / sizeof *masks)];
    return next_random() & mask;
}

int main(void)
{
    char *bytes = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t sum = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t word = 0;
        memcpy(&word, bytes + random_offset(), sizeof word);
        sum += word;
        memcpy(bytes + random_offset(), &sum, sizeof sum);
        /* It ends in the next page. */
        memcpy(&word, bytes + (random_offset() | (PAGE - 4)), sizeof word);
        sum += word;
        if (step % STEPS_PER_DROP == 0)
            madvise(bytes + random_offset() / PAGE * PAGE, (size_t)8 * PAGE, MADV_DONTNEED);
    }
    return sum != 0;
}
