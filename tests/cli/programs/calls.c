/* Direct and mutual recursion, and a walk whose order an argument changes. */
#include <stdlib.h>

enum { SIZE = 512 };
static volatile int cells[SIZE * SIZE];

static void spin(int steps)
{
    for (volatile int i = 0; i < steps; i++)
        ;
}

static int fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void pong(int n);

static void ping(int n)
{
    spin(n == 20 ? 100000 : 1000);
    if (n > 0)
        pong(n - 1);
}

static void pong(int n)
{
    spin(1000);
    ping(n - 1);
}

static void walk(size_t outer_step, size_t inner_step)
{
    for (size_t outer = 0; outer < SIZE; outer++)
        for (size_t inner = 0; inner < SIZE; inner++)
            cells[outer * outer_step + inner * inner_step]++; /* the hot line */
}

int main(int argc, char **argv)
{
    size_t step = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
    walk(SIZE / step, step);
    ping(20);
    return fib(20) != 6765;
}
