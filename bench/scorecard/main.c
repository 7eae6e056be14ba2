/* Writes and reads a document with Jansson, and then sums a table. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 100, STRIDE = 1, PATTERN = 0, TABLE_SIZE = 1 << 18 };

/* unused code */

static json_t *make_document(void)
{
    json_t *list = json_array();
    for (int i = 0; i < 40; i++)
        json_array_append_new(list, json_pack("{s:i,s:s,s:[f,b]}", "id", i, "name",
                                              i % 3 ? "pear" : "long quince", "marks", i / 8.0, i));
    return list;
}

/* The same instructions run whatever the stride and the pattern are. */
static unsigned sum_table(unsigned stride, unsigned pattern)
{
    static volatile unsigned table[TABLE_SIZE];
    unsigned state = 1;
    for (unsigned i = 0; i < 2 * TABLE_SIZE; i++) {
        state = state * 1103515245 + 12345;
        if (state & pattern)
            table[i * stride % TABLE_SIZE] += 1;
        else
            table[i * stride % TABLE_SIZE] ^= 3;
    }
    return table[0];
}

int main(int argc, char **argv)
{
    free(strdup(argv[0]));
    json_t *document = make_document();
    size_t size = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *text = json_dumps(document, JSON_SORT_KEYS);
        json_t *copy = json_loads(text, 0, NULL);
        size += json_array_size(copy);
        json_decref(copy);
        free(text);
    }
    printf("%zu %u\n", size, sum_table((unsigned)argc * STRIDE, (unsigned)argc * PATTERN));
    return 0;
}
