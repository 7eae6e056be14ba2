#include "support.h"

#include "parse/llvm_stats.h"
#include "parse/stat_lines.h"

Test(llvm_stats, repeated_names_and_objects_add_up_and_timers_are_left_out)
{
    g_autoptr(Results) rows =
        rows_from(llvm_json_read, "{\"a.b\": 1, \"time.x\": 1.5e-3,\n\"a.b\": 2}\n{\"a.b\": 4}{}");
    cr_assert_str_eq(row_at(rows, 0)->counters, "a.b=7");
    assert_refused(llvm_json_read, "{\"a\": 1,\n\"b\": 12", "in:2: ");
}

Test(llvm_stats, only_lines_under_the_banner_count)
{
    g_autoptr(Results) rows = rows_from(
        llvm_text_read, "3 warnings - none fatal\n... Statistics Collected ...\n===---===\n\n"
                        " 5 gvn - Loads\n12 licm - Loads\n\nTiming\n9 other - thing\n");
    cr_assert_str_eq(row_at(rows, 0)->counters, "gvn%20-%20Loads=5 licm%20-%20Loads=12");
}

Test(stat_lines, a_shader_is_its_name_and_type)
{
    g_autoptr(Results) rows = rows_from(stat_lines_read, "a - b - inst: 1, type: 0\r\n"
                                                         "Thread 0 - type: 1, inst: 5\n"
                                                         "a - b - type: 0, inst: 2, gpr: 3\n"
                                                         "a - b - type: 1, inst: 4\n");
    cr_assert_eq(rows->len, 2);
    cr_assert_str_eq(row_at(rows, 0)->benchmark, "a - b (type 0)");
    cr_assert_str_eq(row_at(rows, 0)->counters, "gpr=3 inst=3");
    assert_refused(stat_lines_read, "\na - type: 1, inst: 4, gp", "in:2: \"gp\"");
}
