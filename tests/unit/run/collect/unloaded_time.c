#include "support.h"

#include "run/collect/unloaded_time.h"

Test(unloaded_time, time_in_the_queue_is_left_out_and_threads_share_the_rest)
{
    static const struct {
        ObservedTimes times;
        int64_t expected;
    } cases[] = {
        {{100, 100, 0}, 100},                /* one thread */
        {{250, 100, 150}, 100},              /* on a busy machine */
        {{290, 100, 150}, 140},              /* that also sleeps */
        {{50, 100, 0, 0, 50, 100}, 50},      /* two threads */
        {{125, 100, 150, 0, 125, 250}, 50},  /* on a busy machine */
        {{90, 100, 300, 40, 50, 100}, 90},   /* eight on two processors, and then a sleep */
        {{150, 200, 300, 0, 150, 200}, 150}, /* or then one by itself */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert_eq(unloaded_time(cases[i].times), cases[i].expected, "case %zu", i);
}

Test(unloaded_time, a_frameworks_part_has_none_of_the_waiting_around_it)
{
    ObservedTimes whole = {.wall = 350, .cpu = 100, .queued = 150};
    cr_assert_eq(unloaded_time(observed_times_of_part(whole, 200, NO_NUMBER)), 80);
    cr_assert_eq(unloaded_time(observed_times_of_part(whole, 200, 80)), 80);
    cr_assert_eq(unloaded_time(observed_times_of_part(whole, 350, NO_NUMBER)), 200);
}
