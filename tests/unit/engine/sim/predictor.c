#include "engine/sim/predictor.h"

#include <criterion/criterion.h>

TestSuite(predictor, .init = predictor_init);

static EngineCosts run_branch(uint32_t index, bool is_taken)
{
    Cells cells = {0};
    EngineCosts costs = {0};
    BranchKind kind = is_taken ? BRANCH_TAKEN : BRANCH_NOT_TAKEN;
    cells[predictor_run_conditional(predictor_row(index), predictor_long_row(index), kind,
                                    &predictor_history)]++;
    cells_add_branches(&costs, kind, cells);
    cr_assert_eq(costs.events[EVENT_BC], 1);
    return costs;
}

static uint64_t mispredictions_of(uint32_t index, bool is_taken)
{
    return run_branch(index, is_taken).events[EVENT_BCM];
}

/* Seven outcomes fill the history, and then its counter must rise twice. */
Test(predictor, learns_a_branch_that_is_always_taken_in_nine_steps)
{
    for (int step = 0; step < 100; step++)
        cr_assert_eq(mispredictions_of(5, true), step < 9);
}

Test(predictor, predicts_as_counters_by_address_and_history_do)
{
    static uint8_t counters[128][128];
    unsigned history = 0;
    uint32_t state = 1;
    for (int step = 0; step < 200000; step++) {
        state = state * 1664525 + 1013904223;
        uint32_t index = (state >> 8) % TARGET_COUNT;
        bool is_taken = state >> 24 < index;
        uint8_t *counter = &counters[index % 128][history];
        cr_assert_eq(mispredictions_of(index, is_taken), (*counter >= 2) != is_taken);
        *counter += is_taken ? *counter < 3 : -(*counter > 0);
        predictor_run_conditional(predictor_row(index), 0, BRANCH_NONE, &predictor_history);
        history = (history * 2 + is_taken) % 128;
    }
}

Test(predictor, expects_an_indirect_branch_to_go_where_it_last_went)
{
    cr_assert_neq(predictor_run_indirect(1, 1, 0x1000), CELL_PREDICTED);
    cr_assert_neq(predictor_run_indirect(2, 2, 0x2000), CELL_PREDICTED);
    cr_assert_eq(predictor_run_indirect(1, 1, 0x1000), CELL_PREDICTED);
    cr_assert_neq(predictor_run_indirect(1, 1, 0x100001000), CELL_PREDICTED);
}

Test(predictor, a_round_of_targets_costs_no_time_once_it_is_learnt)
{
    for (uint64_t step = 0; step < 100; step++) {
        size_t cell = predictor_run_indirect(1, 1, 0x1000 + step % 7 * 0x30);
        cr_assert(step < 20 || cell == CELL_MISSED_BY_SHORT);
    }
}

/* Of the last 1,000 runs of a branch whose random outcomes repeat after `period`. */
static uint64_t count_costly(int period)
{
    uint64_t ticks = 0;
    uint32_t state = 1;
    for (int step = 0; step < 20000; step++) {
        state = (step % period == 0 ? 1 : state) * 1664525 + 1013904223;
        uint64_t more = run_branch(5, state >> 31).events[EVENT_TICKS];
        ticks += step >= 19000 ? more : 0;
    }
    return ticks / MISPREDICTION_TICKS;
}

Test(predictor, a_long_pattern_costs_little_time_and_chance_much)
{
    cr_assert_lt(count_costly(1000), 30);
    cr_assert_gt(count_costly(1000000), 200);
}
