#include "support.h"

#include "run/collect/unloaded_time.h"

Test(unloaded_time, time_in_the_queue_is_left_out_and_threads_share_the_rest)
{
    static const struct {
        ObservedTimes times;
        int64_t expected;
    } cases[] = {
        {{100, 100, 0}, 100},   {{250, 100, 150}, 100}, /* one thread, idle and busy */
        {{290, 100, 150}, 140},                         /* that also sleeps */
        {{50, 100, 0}, 50},     {{125, 100, 150}, 50},  /* two threads */
        {{50, 100, 300}, 50},                           /* eight, on two processors */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_assert_eq(unloaded_time(cases[i].times, 2), cases[i].expected, "case %zu", i);
}

Test(unloaded_time, a_frameworks_part_has_none_of_the_waiting_around_it)
{
    ObservedTimes whole = {.wall = 350, .cpu = 100, .queued = 150};
    cr_assert_eq(unloaded_time(observed_times_of_part(whole, 200, NO_NUMBER), 2), 80);
    cr_assert_eq(unloaded_time(observed_times_of_part(whole, 200, 80), 2), 80);
    cr_assert_eq(unloaded_time(observed_times_of_part(whole, 350, NO_NUMBER), 2), 200);
}
