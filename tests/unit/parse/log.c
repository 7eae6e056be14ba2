#include "support.h"

#include "parse/log.h"

Test(log, interleaved_processes_are_kept_apart)
{
    g_autoptr(Results) rows = rows_from(log_read, "==1== I   refs:      100\n"
                                                  "==2== I   refs:      200\n"
                                                  "--2-- warning: I refs: 9\n"
                                                  "     1,234      instructions:u\n"
                                                  "==2== Branches: 20 (15 cond + 5 ind)\n"
                                                  "==1== Branches: 10 (10 cond + 0 ind)\n");
    cr_assert_eq(rows->len, 2);
    cr_assert_eq(row_at(rows, 0)->counts.branch_indirect, 0);
    cr_assert_eq(row_at(rows, 0)->counts.data, NO_NUMBER);
    cr_assert_eq(row_at(rows, 1)->counts.branch_conditional, 15);
    cr_assert_str_neq(row_at(rows, 0)->benchmark, row_at(rows, 1)->benchmark);
}

Test(log, the_oldest_labels_are_told_apart_by_place)
{
    g_autoptr(Results) rows = rows_from(log_read, "==1== I   refs: 900\n"
                                                  "==1== I1  misses: 8\n"
                                                  "==1== L2  misses: 7\n"
                                                  "==1== D   refs: 500 (300 rd + 200 wr)\n"
                                                  "==1== D1  misses: 50 (30 rd + 20 wr)\n"
                                                  "==1== L2  misses: 5 (3 rd + 2 wr)\n"
                                                  "==1== L2 misses: 12 (10 rd + 2 wr)\n");
    cr_assert_eq(rows->len, 1);
    cr_assert_eq(row_at(rows, 0)->counts.instruction_l2_miss, 7);
    cr_assert_eq(row_at(rows, 0)->counts.data_l2_miss, 5);
    cr_assert_eq(row_at(rows, 0)->counts.l2_miss, 12);
}

Test(log, pasted_notes_give_their_summaries_and_not_their_prose)
{
    g_autoptr(Results) rows = rows_from(log_read, "Before, D refs: 52m or so.\n"
                                                  "D refs: 52m\n"
                                                  "I refs: 1.5 million\n"
                                                  "I refs: 3 million\n"
                                                  "    I   refs:   1,000  <- too many\n"
                                                  "    D1  misses: 30 (was 40)\n"
                                                  "After:\n"
                                                  "> D   refs: 7  (4 rd + 3 wr), nice\n");
    cr_assert_eq(rows->len, 2);
    cr_assert_eq(row_at(rows, 0)->counts.instruction, 1000);
    cr_assert_eq(row_at(rows, 0)->counts.data, NO_NUMBER);
    cr_assert_eq(row_at(rows, 0)->counts.data_l1_miss, 30);
    cr_assert_eq(row_at(rows, 0)->counts.data_l1_miss_read, NO_NUMBER);
    cr_assert_eq(row_at(rows, 1)->counts.data_write, 3);
}

Test(log, what_the_program_prints_is_not_a_summary)
{
    g_autoptr(Results) rows = rows_from(log_read, "==1== Command: ./a\n"
                                                  "I refs: 5\n"
                                                  "**1** I refs: 6\n"
                                                  "==1== I refs: 7\n");
    cr_assert_eq(rows->len, 1);
    cr_assert_eq(row_at(rows, 0)->counts.instruction, 7);
}

Test(log, zeros_from_a_lost_profile_are_not_counts)
{
    g_autoptr(Results) rows =
        rows_from(log_read, "==1== error: can't open cache simulation output file '/x'\n"
                            "==1== I   refs:      0\n");
    cr_assert_eq(row_at(rows, 0)->status, STATUS_INCOMPLETE);
    cr_assert_eq(row_at(rows, 0)->counts.instruction, NO_NUMBER);
}

Test(log, damage_is_reported_with_its_line)
{
    assert_refused(log_read, "\n==1== I refs: 2,229,5", "in:2: ");
    assert_refused(log_read, "==1== I refs: 2,229,", "no whole count");
    assert_refused(log_read, "==1== D refs: 10 (6 rd + 5 wr)\n", "does not add up");
    assert_refused(log_read, "==1== D refs: 10 (6 rd + ", "cut off");
    assert_refused(log_read, "==1== I refs: 99999999999999999999\n", "overflows");
    assert_refused(log_read, "", "no valgrind summary");
}

Test(log, the_branch_that_valgrind_invents_is_not_counted)
{
    g_autoptr(Results) rows = rows_from(log_read, "Branches: 9 (8 cond + 1 ind)\n"
                                                  "Mispredicts: 2 (2 cond + 0 ind)\n"
                                                  "Branches: 9 (8 cond + 1 ind)\n"
                                                  "Mispredicts: 3 (2 cond + 1 ind)\n");
    cr_assert_eq(row_at(rows, 0)->counts.branch, 8);
    cr_assert_eq(row_at(rows, 0)->counts.branch_indirect, 0);
    cr_assert_eq(row_at(rows, 1)->counts.branch_indirect, 1);
}
