#include "support.h"

#include "analysis/trend/bisect.h"

Test(bisect, finds_the_first_bad_commit_that_builds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        int count = g_rand_int_range(random, 2, 300);
        size_t culprit = g_rand_int_range(random, 1, count);
        size_t broken = g_rand_int_range(random, 1, count);
        size_t length = round % 2 ? g_rand_int_range(random, 1, 20) : 0;
        size_t broken_end = MIN((size_t)count - 1, broken + length);
        g_autofree Finding *findings = g_new0(Finding, count);
        findings[count - 1] = FINDING_BAD;
        size_t steps = 0;
        for (size_t next; (next = bisect_next(findings, bisect_range(findings, count))) != 0;
             steps++)
            findings[next] = next >= broken && next < broken_end ? FINDING_UNUSABLE
                             : next >= culprit                   ? FINDING_BAD
                                                                 : FINDING_GOOD;
        BisectRange range = bisect_range(findings, count);
        cr_assert_eq(range.bad, culprit >= broken && culprit < broken_end ? broken_end : culprit);
        cr_assert_eq(range.good,
                     culprit > broken && culprit <= broken_end ? broken - 1 : culprit - 1);
        if (round % 2 == 0)
            cr_assert_leq(steps, g_bit_storage(count));
    }
}
