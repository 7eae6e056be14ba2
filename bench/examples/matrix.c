/* Sums a matrix by rows or by columns: the same instructions, very different cache misses. */
#include <stdio.h>
#include <string.h>

enum { SIZE = 1024 };

static int cells[SIZE * SIZE];

int main(int argc, char **argv)
{
    int by_columns = argc > 1 && strcmp(argv[1], "columns") == 0;
    size_t outer_step = by_columns ? 1 : SIZE;
    size_t inner_step = by_columns ? SIZE : 1;
    for (int i = 0; i < SIZE * SIZE; i++)
        cells[i] = i % 7;

    const volatile int *matrix = cells;
    long sum = 0;
    for (size_t outer = 0; outer < SIZE; outer++)
        for (size_t inner = 0; inner < SIZE; inner++)
            sum += matrix[outer * outer_step + inner * inner_step];
    printf("%ld\n", sum);
    return 0;
}
