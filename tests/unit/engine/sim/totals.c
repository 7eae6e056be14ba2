#include "engine/sim/totals.h"

#include "engine/sim/first_level.h"
#include "engine/sim/last_level.h"
#include "engine/sim/miss_time.h"
#include "engine/sim/stretch_counters.h"

#include <criterion/criterion.h>

static void ignore_page(uint64_t page UNUSED, const Miss *miss UNUSED)
{
}

static void set_up(void)
{
    miss_time_init(ignore_page);
    first_level_init(USUAL_FIRST_LEVEL, USUAL_FIRST_LEVEL);
    last_level_init(USUAL_LAST_LEVEL, false, NULL);
}

TestSuite(totals, .init = set_up);

static const Stretch taken = {{0, {5, 2, 1}, 20, 1}, BRANCH_TAKEN};

/* One of each source: a counter, a miss that is still queued, and a back end's own sum. */
static void work(uint64_t address)
{
    stretch_counters_find(&taken)[CELL_MISSED_BY_BOTH]++;
    first_level_read(address, 8, 0, WAIT_CHAINED);
    totals_add(&(EngineCosts){.events[EVENT_IR] = 100});
}

static void assert_works(uint64_t count)
{
    EngineCosts expected = {
        {[EVENT_IR] = 105 * count,
         [EVENT_DR] = 2 * count,
         [EVENT_DW] = count,
         [EVENT_D1MR] = count,
         [EVENT_DLMR] = count,
         [EVENT_BC] = count,
         [EVENT_BCM] = count,
         [EVENT_ALLOCATIONS] = count,
         [EVENT_TICKS] = count * (20 + MISPREDICTION_TICKS +
                                  CYCLES(miss_latencies[FROM_MEMORY] + PAGE_WALK_LATENCY))}};
    cr_assert_arr_eq(totals_read().events, expected.events, sizeof expected);
}

Test(totals, leave_out_what_happens_during_a_pause_and_before_a_restart)
{
    work(1 << 16);
    totals_set_counting(false);
    work(2 << 16);
    assert_works(1);
    work(3 << 16);
    totals_set_counting(true);
    work(4 << 16);
    assert_works(2);
    work(5 << 16);
    totals_restart();
    work(6 << 16);
    assert_works(1);
}

Test(totals, outlast_their_counters)
{
    work(1 << 16);
    for (uint16_t reads = 3; !stretch_counters_are_nearly_full(); reads++)
        cr_assert_neq(stretch_counters_find(&(Stretch){{0, {5, reads, 1}, 20, 1}, BRANCH_TAKEN}),
                      stretch_counters_find(&taken));
    stretch_counters_forget();
    cr_assert(!stretch_counters_are_nearly_full());
    work(2 << 16);
    assert_works(2);
}

Test(totals, combine_as_a_sum_or_a_maximum)
{
    cr_assert_eq(event_combine(COMBINED_AS_SUM, 2, 3), 5);
    cr_assert_eq(event_combine(COMBINED_AS_MAXIMUM, 2, 3), 3);
    cr_assert_eq(event_combine(COMBINED_AS_MAXIMUM, 3, 2), 3);
}

Test(totals, a_maximum_starts_again_and_a_sum_goes_on)
{
    totals_add_event(EVENT_PEAK_MEMORY, 9);
    totals_add_event(EVENT_QUERIES, 2);
    totals_add_event(EVENT_PEAK_MEMORY, 4);
    cr_assert_eq(totals_read().events[EVENT_PEAK_MEMORY], 9);
    totals_forget_maxima();
    totals_add_event(EVENT_PEAK_MEMORY, 4);
    totals_add_event(EVENT_QUERIES, 2);
    cr_assert_eq(totals_read().events[EVENT_PEAK_MEMORY], 4);
    cr_assert_eq(totals_read().events[EVENT_QUERIES], 4);
}
