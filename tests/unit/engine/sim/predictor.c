#include "engine/sim/predictor.h"

#include <criterion/criterion.h>

static uint64_t mispredictions_of(uint32_t index, bool is_taken)
{
    Cells cells = {0};
    EngineCosts costs = {0};
    cells[predictor_run_conditional(
        predictor_row(index), is_taken ? BRANCH_TAKEN : BRANCH_NOT_TAKEN, &predictor_history)]++;
    cells_add_branches(&costs, is_taken ? BRANCH_TAKEN : BRANCH_NOT_TAKEN, cells);
    cr_assert_eq(costs.events[EVENT_BC], 1);
    return costs.events[EVENT_BCM];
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
        predictor_run_conditional(predictor_row(index), BRANCH_NONE, &predictor_history);
        history = (history * 2 + is_taken) % 128;
    }
}

Test(predictor, expects_an_indirect_branch_to_go_where_it_last_went)
{
    cr_assert_eq(predictor_run_indirect(1, 0x1000), 1);
    cr_assert_eq(predictor_run_indirect(2, 0x2000), 1);
    cr_assert_eq(predictor_run_indirect(1, 0x1000), 0);
    cr_assert_eq(predictor_run_indirect(1, 0x100001000), 1);
}
