/* The peer for reading a history: libcsv parses the file, and nothing is done with the cells. */
#include <csv.h>
#include <stdio.h>

static void count_cell(void *text, size_t length, void *count)
{
    (void)text;
    *(size_t *)count += length > 0;
}

int main(int argc, char **argv)
{
    static char buffer[128 << 10];
    struct csv_parser parser;
    size_t count = 0;
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || csv_init(&parser, CSV_STRICT) != 0)
        return 2;
    for (size_t got; (got = fread(buffer, 1, sizeof buffer, file)) > 0;)
        csv_parse(&parser, buffer, got, count_cell, NULL, &count);
    csv_fini(&parser, count_cell, NULL, &count);
    csv_free(&parser);
    fclose(file);
    printf("%zu\n", count);
    return 0;
}
