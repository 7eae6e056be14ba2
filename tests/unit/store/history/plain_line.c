#include "support.h"

#include "base/number.h"
#include "store/history/plain_line.h"

#include <csv.h>

static void add_cell(void *bytes, size_t length, void *cells)
{
    g_ptr_array_add(cells, slice_copy(slice_trim((Slice){bytes, length})));
}

Test(plain_line, gives_the_cells_that_libcsv_gives)
{
    static const char *const pieces[] = {",",  ",",  ",",       "a",  "12345678", "9999999999", " ",
                                         "\t", "\"", "\"x,y\"", "\r", "é",        ";"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    size_t taken = 0, counted = 0;
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) line = g_string_new("a");
        for (int left = g_rand_int_range(chance, 0, 9); left > 0; left--)
            g_string_append(line, pieces[g_rand_int_range(chance, 0, G_N_ELEMENTS(pieces))]);
        char separator = ",;\t"[round % 3];
        char copy[128] = "";
        Slice cells[16];
        int64_t counts[16];
        size_t count = plain_line_split(memcpy(copy, line->str, line->len), line->len, separator,
                                        cells, counts, G_N_ELEMENTS(cells));
        if (count == 0)
            continue;
        taken++;
        g_autoptr(GPtrArray) expected = g_ptr_array_new_with_free_func(g_free);
        struct csv_parser parser;
        csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
        csv_set_delim(&parser, separator);
        cr_assert_eq(csv_parse(&parser, line->str, line->len, add_cell, NULL, expected), line->len);
        cr_assert_eq(csv_fini(&parser, add_cell, NULL, expected), 0);
        csv_free(&parser);
        cr_assert_eq(count, expected->len, "%s", line->str);
        for (size_t i = 0; i < count; i++) {
            cr_assert_str_eq(cells[i].start, expected->pdata[i], "%s", line->str);
            if (counts[i] != NO_NUMBER) {
                cr_assert_str_eq(number_plain(counts[i]).text, expected->pdata[i]);
                counted++;
            }
        }
    }
    cr_assert_gt(taken, 5000);
    cr_assert_gt(counted, 100);
}
