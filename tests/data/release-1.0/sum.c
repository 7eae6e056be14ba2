#include <stdlib.h>

static volatile long total;

__attribute__((noipa)) static void add_up(long count)
{
    for (long i = 0; i < count; i++)
        total += i;
}

int main(int argc, char **argv)
{
    add_up(argc > 1 ? atol(argv[1]) * FACTOR : 0);
    return 0;
}
