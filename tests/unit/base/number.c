#include "support.h"

#include <math.h>

Test(number, grouped_text_reads_back)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 1000; i++) {
        int64_t value = (int64_t)((uint64_t)g_rand_int(random) << 31) >> (i % 63);
        int64_t read = 0;
        value = i % 2 ? value : -value;
        cr_assert(number_parse_grouped(slice_of(number_grouped(value).text), &read));
        cr_assert_eq(read, value);
    }
    cr_assert_str_eq(number_grouped(-123456).text, "-123,456");
}

Test(number, only_whole_numbers_that_fit_are_read)
{
    const char *bad[] = {"", "-", "1.5", "1,000", " 1", "1e3", "9223372036854775808"};
    int64_t value = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        cr_assert_not(number_parse(slice_of(bad[i]), &value), "%s", bad[i]);
    cr_assert(number_parse(slice_of("9223372036854775807"), &value));
    cr_assert_eq(value, INT64_MAX);
}

Test(number, changes_and_medians)
{
    cr_assert_float_eq(number_percent_change(200, 203), 1.5, 1e-9);
    cr_assert_float_eq(number_percent_change(-200, -100), 50, 1e-9);
    cr_assert(isnan(number_percent_change(0, 1)));
    cr_assert_eq(number_median((int64_t[]){9, 1, 4}, 3), 4);
    cr_assert_eq(number_median((int64_t[]){INT64_MAX, INT64_MAX - 2}, 2), INT64_MAX - 1);
}
