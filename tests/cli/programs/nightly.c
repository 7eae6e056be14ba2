/* A benchmark with two planted regressions, which -DEXTRA_WORK and -DSTRIDE=16 switch on. */
#ifndef STRIDE
#define STRIDE 1
#endif

enum { CELLS = 1 << 16 };

static volatile int cells[CELLS];
static volatile int stride = STRIDE;

__attribute__((noinline)) static void walk_table(void)
{
    for (int i = 0; i < 4 * CELLS; i++)
        cells[(i * stride) & (CELLS - 1)]++;
}

__attribute__((noinline)) static void checksum(void)
{
#ifdef EXTRA_WORK
    enum { ROUNDS = 200000 };
#else
    enum { ROUNDS = 100000 };
#endif
    for (int i = 0; i < ROUNDS; i++)
        cells[0] += i & 1;
}

int main(void)
{
    walk_table();
    checksum();
    return 0;
}
