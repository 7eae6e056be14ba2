#include "engine/counters.h"

#include "engine/hash.h"
#include "engine/last_level.h"

/* Large programs have about 3,000. */
enum { COUNTER_LIMIT = 1 << 15, BUCKET_COUNT = 1 << 10 };

/* Counters are named by their numbers, and 0 ends a list. */
typedef struct {
    StaticCosts sum; /* with the BranchKind in place of an offset */
    uint32_t next;
} Counter;

static Cells cells[COUNTER_LIMIT] __attribute__((aligned(64)));
static Counter counters[COUNTER_LIMIT];
static uint32_t buckets[BUCKET_COUNT];
static size_t count = 1;

static EngineCosts earlier; /* added to every reading; it wraps around in order to subtract */

static EngineCosts at_pause;
static bool is_paused;

bool counters_are_nearly_full(void)
{
    return count + BLOCK_STRETCH_LIMIT > COUNTER_LIMIT;
}

uint64_t *counters_cells(const Stretch *stretch)
{
    StaticCosts sum = stretch->sum;
    sum.offset = stretch->branch;
    uint32_t *bucket = &buckets[hash_bytes(0, &sum, sizeof sum) % BUCKET_COUNT];
    for (uint32_t number = *bucket; number != 0; number = counters[number].next)
        if (bytes_are_equal(&counters[number].sum, &sum, sizeof sum))
            return cells[number];
    counters[count] = (Counter){sum, *bucket};
    *bucket = (uint32_t)count;
    return cells[count++];
}

static uint64_t count_runs(const Cells of_stretch)
{
    return of_stretch[0] + of_stretch[1] + of_stretch[2] + of_stretch[3];
}

void counters_add_branches(EngineCosts *costs, BranchKind branch, const Cells of_branch)
{
    const uint64_t *mispredicted = of_branch + (branch == BRANCH_NOT_TAKEN ? 2 : 0);
    EngineEvent event = branch == BRANCH_INDIRECT ? EVENT_BI : EVENT_BC;
    costs->events[event] += count_runs(of_branch);
    costs->events[event + 1] += mispredicted[1] + (event == EVENT_BC ? mispredicted[0] : 0);
}

static void add_counter(EngineCosts *costs, size_t number)
{
    StaticCosts each = counters[number].sum;
    uint64_t runs = count_runs(cells[number]);
    costs->events[EVENT_IR] += runs * each.fetches;
    costs->events[EVENT_DR] += runs * each.reads;
    costs->events[EVENT_DW] += runs * each.writes;
    if (each.offset != BRANCH_NONE)
        counters_add_branches(costs, each.offset, cells[number]);
}

static EngineCosts add_up(void)
{
    EngineCosts costs = last_level_misses();
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        costs.events[event] += earlier.events[event];
    for (size_t number = 1; number < count; number++)
        add_counter(&costs, number);
    return costs;
}

EngineCosts counters_read(void)
{
    return is_paused ? at_pause : add_up();
}

void counters_set_counting(bool counts)
{
    EngineCosts now = add_up();
    for (size_t event = 0; counts && event < ENGINE_EVENT_COUNT; event++)
        earlier.events[event] -= now.events[event] - at_pause.events[event];
    at_pause = now;
    is_paused = !counts;
}

bool counters_are_counting(void)
{
    return !is_paused;
}

void counters_forget(void)
{
    while (count > 1)
        add_counter(&earlier, --count);
    zero_bytes(cells, sizeof cells);
    zero_bytes(buckets, sizeof buckets);
}

void counters_restart(void)
{
    EngineCosts inherited = add_up();
    at_pause = (EngineCosts){0};
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        earlier.events[event] -= inherited.events[event];
}
