#include "support.h"

#include "analysis/results/timing.h"

#include <math.h>

Test(shift, the_interval_is_that_of_the_tables_for_signed_ranks)
{
    /* Of the 55 means of two of ten values, 95% lie between the ninth from each end. */
    const double values[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512};
    Interval found = shift_estimate(values, 10, 0.025);
    cr_assert(found.low == 6 && found.middle == 64 && found.high == 257, "%g %g %g", found.low,
              found.middle, found.high);
    found = shift_estimate(values, 4, 1.0 / 16);
    cr_assert(found.low == 1 && found.high == 8);
    found = shift_estimate(values, 4, 0.05);
    cr_assert(isinf(found.low) && isinf(found.high));
}

/* A machine on which one run in ten is also disturbed by up to `outlier`. */
typedef struct {
    double deviation, outlier;
} Machine;

static const Machine idle = {0.01, 0.1};
static const Machine busy = {0.04, 0.5};

static RunTimes simulate_run(GRand *random, Machine machine, double time)
{
    double normal =
        sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
    time *= exp(machine.deviation * normal);
    if (g_rand_int_range(random, 0, 10) == 0)
        time *= 1 + machine.outlier * g_rand_double(random);
    return (RunTimes){time, time, time};
}

typedef struct {
    size_t slower, cleared, pairs;
} Tally;

/* The budget has room for ten pairs. */
static Tally simulate(Machine machine, double percent, double claimed_percent, size_t parts,
                      size_t tries)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    ClockQuestion question = {isnan(claimed_percent), false, claimed_percent / 100 * 20000 * 10000};
    Tally tally = {0};
    for (size_t i = 0; i < tries; i++) {
        Timing timing = {.phase = "", .limit = metrics[METRIC_time_us].limit, parts, .scale = 1};
        do {
            RunTimes before = simulate_run(random, machine, 20000);
            timing_add_pair(&timing, before,
                            simulate_run(random, machine, 20000 * (1 + percent / 100)));
        } while (timing_needs_more(&timing, question, (double)timing.count / 10));
        tally.slower += timing.finding == CLOCK_SLOWER;
        tally.cleared += !question.may_accuse && timing_clears(&timing, question.claimed_cycles);
        tally.pairs += timing.count;
    }
    return tally;
}

Test(timing, no_change_is_never_flagged_and_takes_few_pairs)
{
    Tally quiet = simulate(idle, 0, NAN, 1, 1000);
    Tally loud = simulate(busy, 0, NAN, 1, 1000);
    cr_assert_eq(quiet.slower + loud.slower + simulate((Machine){0.3, 3}, 0, NAN, 1, 100).slower,
                 0);
    cr_assert_lt(quiet.pairs, 1000 * 6, "%zu", quiet.pairs);
    cr_assert_lt(loud.pairs, 1000 * 15, "%zu", loud.pairs);
}

Test(timing, a_large_suite_asks_more_of_each_alarm)
{
    cr_assert_eq(simulate((Machine){0.3, 3}, 0, NAN, 200, 200).slower, 0);
    cr_assert_eq(simulate(idle, 100, NAN, 1, 1).pairs, 16);
    cr_assert_eq(simulate(idle, 100, NAN, 200, 1).pairs, 24);
}

Test(timing, slowdowns_of_a_tenth_are_found)
{
    size_t found = simulate(busy, 10, NAN, 20, 200).slower;
    cr_assert_geq(found, 196, "%zu", found);
    found = simulate(idle, 6, NAN, 20, 200).slower;
    cr_assert_geq(found, 190, "%zu", found);
}

Test(timing, a_speed_up_clears_the_counts)
{
    size_t cleared = simulate(idle, -5, 2, 1, 200).cleared;
    cr_assert_geq(cleared, 196, "%zu", cleared);
    cleared = simulate(busy, -5, 12, 1, 200).cleared;
    cr_assert_geq(cleared, 196, "%zu", cleared);
}

Test(timing, no_change_clears_only_a_claim_that_it_would_have_shown)
{
    cr_assert_geq(simulate(idle, 0, 20, 1, 200).cleared, 190);
    cr_assert_eq(simulate(idle, 0, 1.5, 1, 200).cleared, 0);
    cr_assert_eq(simulate(idle, 2, 2, 1, 200).cleared, 0);
    cr_assert_leq(simulate(busy, 10, 10, 1, 500).cleared, 1);
}

Test(timing, luck_on_a_very_noisy_machine_clears_no_small_regression)
{
    size_t cleared = simulate((Machine){0.5, 3}, 2, 5, 1, 100).cleared;
    cr_assert_eq(cleared, 0, "%zu", cleared);
}

static Timing repeat_pair(RunTimes before, RunTimes after)
{
    Timing timing = {.phase = "", .limit = metrics[METRIC_time_us].limit, .scale = 1};
    while (timing.count < 20)
        timing_add_pair(&timing, before, after);
    return timing;
}

Test(timing, more_cpu_time_is_cleared_only_if_it_finishes_sooner)
{
    RunTimes alone = {1e5, 1e5, 1e5};
    Timing sooner = repeat_pair(alone, (RunTimes){6e4, 12e4, 6e4});
    Timing as_late = repeat_pair(alone, (RunTimes){1e5, 2e5, 1e5});
    cr_assert(timing_clears(&sooner, 1e9) && !timing_clears(&as_late, 1e9));
    cr_assert_float_eq(sooner.waiting.middle, -60, 1e-6);
}

Test(timing, threads_are_slower_only_if_the_wall_clock_agrees)
{
    RunTimes before = {5e4, 1e5, 7e4};
    cr_assert_eq(repeat_pair(before, (RunTimes){7e4, 1e5, 7e4}).finding, CLOCK_UNSURE);
    cr_assert_eq(repeat_pair(before, (RunTimes){1e5, 1e5, 1e5}).finding, CLOCK_SLOWER);
}

Test(timing, a_few_microseconds_neither_accuse_nor_clear)
{
    Timing faster = repeat_pair((RunTimes){500, 500, 500}, (RunTimes){450, 450, 450});
    cr_assert_not(timing_clears(&faster, 1e5));
    cr_assert_eq(repeat_pair((RunTimes){50, 50, 50}, (RunTimes){120, 120, 120}).finding,
                 CLOCK_UNSURE);
}

static Timing time_steadily(const char *phase, double before, double after)
{
    Timing timing = {.phase = phase, .limit = metrics[METRIC_time_us].limit, 1, .scale = 1};
    for (int i = 0; i < 30; i++)
        timing_add_pair(&timing, (RunTimes){before, before, before},
                        (RunTimes){after + i, after + i, after + i});
    return timing;
}

Test(timing, the_start_of_a_process_neither_accuses_nor_clears)
{
    cr_assert_eq(time_steadily("", 1300, 1500).finding, CLOCK_UNSURE);
    cr_assert_eq(time_steadily("", 1300, 1700).finding, CLOCK_SLOWER);
    cr_assert_eq(time_steadily("request", 1300, 1500).finding, CLOCK_SLOWER);
    Timing whole = time_steadily("", 1500, 1300);
    Timing part = time_steadily("request", 1500, 1300);
    cr_assert(!timing_clears(&whole, 80000) && timing_clears(&part, 80000));
}
