#include "engine/counters.h"

#include "engine/hash.h"
#include "engine/last_level.h"
#include "engine/options.h"
#include "engine/pages.h"

/* Without a profile, large programs have about 3,000. */
enum { SHARED_COUNTER_LIMIT = 1 << 15, BUCKET_COUNT = 1 << 18, SHARED_BUCKET_COUNT = 1 << 10 };

/* For a profile, as shares of the room for code. */
enum { CODE_PER_COUNTER = 192, CODE_PER_INSTRUCTION = 48 };

/* Counters are named by their numbers, and 0 ends a list. */
typedef struct {
    Stretch stretch; /* without its place in the block's code and list */
    uint32_t next, first_instruction;
    Addr block; /* 0 without a profile */
} Counter;

static Cells shared_cells[SHARED_COUNTER_LIMIT] __attribute__((aligned(64)));

static struct {
    Counter *counters;
    Cells *cells;
    StaticCosts *instructions;
    uint32_t *buckets;
    size_t count, limit, instruction_count, instruction_limit, bucket_count;
} table;

static EngineCosts earlier; /* added to every reading; it wraps around in order to subtract */

/* A program can see these mappings, so they are the same with and without a profile. */
void counters_init(void)
{
    size_t limit = MAX(pages_room_for_code() / CODE_PER_COUNTER, SHARED_COUNTER_LIMIT);
    Cells *own_cells = pages_allocate(limit * sizeof(Cells));
    table.instruction_limit = pages_room_for_code() / CODE_PER_INSTRUCTION;
    table.instructions = pages_allocate(table.instruction_limit * sizeof(StaticCosts));
    table.counters = pages_allocate(limit * sizeof(Counter));
    table.buckets = pages_allocate(BUCKET_COUNT * sizeof *table.buckets);
    table.cells = options.wants_profile ? own_cells : shared_cells;
    table.limit = options.wants_profile ? limit : SHARED_COUNTER_LIMIT;
    table.bucket_count = options.wants_profile ? BUCKET_COUNT : SHARED_BUCKET_COUNT;
    table.count = 1;
}

bool counters_are_nearly_full(void)
{
    return table.count + BLOCK_STRETCH_LIMIT > table.limit ||
           table.instruction_count + BLOCK_STRETCH_LIMIT > table.instruction_limit;
}

static bool is_counter_of(const Counter *counter, const Counter *wanted,
                          const StaticCosts *instructions)
{
    return counter->block == wanted->block &&
           bytes_are_equal(&counter->stretch, &wanted->stretch, sizeof(Stretch)) &&
           bytes_are_equal(table.instructions + counter->first_instruction, instructions,
                           wanted->stretch.count * sizeof *instructions);
}

uint64_t *counters_cells(Addr block, const Stretch *stretch, const StaticCosts *instructions)
{
    Counter wanted = {{stretch->sum, stretch->branch, .count = stretch->count},
                      .block = options.wants_profile ? block : 0};
    if (!options.wants_profile)
        wanted.stretch.sum.offset = 0;
    instructions += stretch->first;
    uint32_t *bucket = &table.buckets[hash_bytes(wanted.block, &wanted.stretch, sizeof(Stretch)) &
                                      (table.bucket_count - 1)];
    for (uint32_t number = *bucket; number != 0; number = table.counters[number].next)
        if (is_counter_of(&table.counters[number], &wanted, instructions))
            return table.cells[number];

    wanted.next = *bucket;
    wanted.first_instruction = (uint32_t)table.instruction_count;
    copy_bytes(table.instructions + table.instruction_count, instructions,
               stretch->count * sizeof *instructions);
    table.instruction_count += stretch->count;
    table.counters[table.count] = wanted;
    *bucket = (uint32_t)table.count;
    return table.cells[table.count++];
}

static uint64_t count_runs(const Cells cells)
{
    return cells[0] + cells[1] + cells[2] + cells[3];
}

static void add_static_costs(EngineCosts *costs, StaticCosts each, uint64_t runs)
{
    costs->events[EVENT_IR] += runs * each.fetches;
    costs->events[EVENT_DR] += runs * each.reads;
    costs->events[EVENT_DW] += runs * each.writes;
}

static void add_branch(EngineCosts *costs, size_t number, uint64_t runs)
{
    BranchKind branch = table.counters[number].stretch.branch;
    if (branch == BRANCH_NONE)
        return;
    const uint64_t *mispredicted = table.cells[number] + (branch == BRANCH_NOT_TAKEN ? 2 : 0);
    EngineEvent event = branch == BRANCH_INDIRECT ? EVENT_BI : EVENT_BC;
    costs->events[event] += runs;
    costs->events[event + 1] += mispredicted[1] + (event == EVENT_BC ? mispredicted[0] : 0);
}

static void add_counter(EngineCosts *costs, size_t number)
{
    uint64_t runs = count_runs(table.cells[number]);
    add_static_costs(costs, table.counters[number].stretch.sum, runs);
    add_branch(costs, number, runs);
}

EngineCosts counters_read(void)
{
    EngineCosts costs = last_level_misses();
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        costs.events[event] += earlier.events[event];
    for (size_t number = 1; number < table.count; number++)
        add_counter(&costs, number);
    return costs;
}

static void empty_counter(size_t number)
{
    add_counter(&earlier, number);
    __builtin_memset(table.cells[number], 0, sizeof(Cells));
}

void counters_forget(void)
{
    while (table.count > 1)
        empty_counter(--table.count);
    table.instruction_count = 0;
    VG_(memset)(table.buckets, 0, table.bucket_count * sizeof *table.buckets);
}

static void hand_over_instruction(Addr block, StaticCosts each, uint64_t runs, CostSink *sink)
{
    sink(block + each.offset, EVENT_IR, runs * each.fetches);
    sink(block + each.offset, EVENT_DR, runs * each.reads);
    sink(block + each.offset, EVENT_DW, runs * each.writes);
}

static void hand_over(size_t number, uint64_t runs, CostSink *sink)
{
    const Counter *counter = &table.counters[number];
    for (size_t i = 0; i < counter->stretch.count; i++)
        hand_over_instruction(counter->block, table.instructions[counter->first_instruction + i],
                              runs, sink);
    if (counter->stretch.count == 0)
        hand_over_instruction(counter->block, counter->stretch.sum, runs, sink);
    EngineCosts branch = {0};
    add_branch(&branch, number, runs);
    for (EngineEvent event = EVENT_BC; event <= EVENT_BIM; event++)
        sink(counter->block + counter->stretch.sum.offset, event, branch.events[event]);
    empty_counter(number);
}

void counters_hand_over(CostSink *sink)
{
    last_level_drain();
    for (size_t number = 1; number < table.count; number++) {
        uint64_t runs = count_runs(table.cells[number]);
        if (runs > 0)
            hand_over(number, runs, sink);
    }
}

void counters_restart(void)
{
    EngineCosts inherited = counters_read();
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        earlier.events[event] -= inherited.events[event];
}
