#include "parse/mark.h"

#include <criterion/criterion.h>

Test(mark, a_count_splits_at_its_last_equals_sign)
{
    Mark mark;
    cr_assert(mark_parse(slice_of("count/a=b/c=-12"), &mark, NULL));
    cr_assert_eq(mark.kind, MARK_COUNT);
    cr_assert_str_eq(mark.name, "a=b/c");
    cr_assert_eq(mark.amount, -12);
}

Test(mark, odd_ones_are_refused)
{
    const char *odd[] = {
        "",        "begin",    "begin/",   "end/a/b",    "begin/\xff",
        "count/a", "count/=1", "count/a=", "count/a=1x", "count/a=99999999999999999999"};
    Mark mark;
    for (size_t i = 0; i < G_N_ELEMENTS(odd); i++)
        cr_assert_not(mark_parse(slice_of(odd[i]), &mark, NULL), "%s", odd[i]);
}
