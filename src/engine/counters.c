#include "engine/counters.h"

#include "engine/hash.h"
#include "engine/last_level.h"
#include "engine/options.h"
#include "engine/pages.h"

/* Large programs have about 3,000. */
enum { SHARED_COUNTER_LIMIT = 1 << 15, GROUP_SIZE = 1 << 12, RECENT_COUNT = 1 << 10 };

typedef struct {
    VgHashNode node;
    uint64_t *cells;
    Addr block;
    Stretch stretch;
    const StaticCosts *instructions;
} Counter;

/* Counters stand side by side, since a mark adds them all up. */
typedef struct Group {
    struct Group *previous;
    size_t count, capacity;
    Cells *cells;
    Counter *counters;
} Group;

static Cells shared_cells[SHARED_COUNTER_LIMIT] __attribute__((aligned(64)));
static Group *last_group;
static VgHashTable *by_content;
static EngineCosts earlier; /* added to every reading; it wraps around in order to subtract */

static void add_group(Cells *cells, size_t capacity)
{
    Group *group = VG_(malloc)("group", sizeof *group);
    *group = (Group){last_group, 0, capacity, cells, pages_allocate(capacity * sizeof(Counter))};
    last_group = group;
}

void counters_init(void)
{
    by_content = VG_(HT_construct)("counters");
    add_group(shared_cells, SHARED_COUNTER_LIMIT);
}

static size_t instructions_size(const Counter *counter)
{
    return counter->stretch.count * sizeof *counter->instructions;
}

static Word compare_counters(const void *left, const void *right)
{
    const Counter *a = left;
    const Counter *b = right;
    return a->block != b->block || VG_(memcmp)(&a->stretch, &b->stretch, sizeof a->stretch) ||
           VG_(memcmp)(a->instructions, b->instructions, instructions_size(a));
}

static Counter *add_counter(const Counter *wanted)
{
    if (last_group->count == last_group->capacity) {
        tl_assert2(options.wants_profile, "the program has too many different blocks of code");
        add_group(pages_allocate(GROUP_SIZE * sizeof(Cells)), GROUP_SIZE);
    }
    Counter *counter = &last_group->counters[last_group->count];
    *counter = *wanted;
    counter->cells = last_group->cells[last_group->count++];
    size_t size = instructions_size(wanted);
    if (size > 0)
        counter->instructions = VG_(memcpy)(VG_(perm_malloc)(size, 8), wanted->instructions, size);
    VG_(HT_add_node)(by_content, counter);
    return counter;
}

static uint64_t *find_cells(Addr block, const Stretch *stretch, const StaticCosts *instructions)
{
    Counter wanted = {.stretch = {stretch->sum, stretch->branch, .count = stretch->count}};
    if (options.wants_profile) {
        wanted.block = block;
        wanted.instructions = instructions + stretch->first;
    } else {
        wanted.stretch.sum.offset = 0;
    }
    wanted.node.key = hash_bytes(wanted.block, &wanted.stretch, sizeof wanted.stretch);
    const Counter *known = VG_(HT_gen_lookup)(by_content, &wanted, compare_counters);
    return (known ? known : add_counter(&wanted))->cells;
}

/* This is called for every exit of every block, so the last answers are kept at hand. */
uint64_t *counters_cells(Addr block, const Stretch *stretch, const StaticCosts *instructions)
{
    static struct {
        uint64_t events;
        uint64_t *cells;
    } recent[RECENT_COUNT];
    if (options.wants_profile)
        return find_cells(block, stretch, instructions);
    uint64_t events = (uint64_t)stretch->sum.fetches << 48 | (uint64_t)stretch->sum.reads << 32 |
                      (uint64_t)stretch->sum.writes << 16 | stretch->branch;
    size_t slot = hash_mix(events, 0) % RECENT_COUNT;
    if (recent[slot].events != events) {
        recent[slot].events = events;
        recent[slot].cells = find_cells(block, stretch, instructions);
    }
    return recent[slot].cells;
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

static void add_branch(EngineCosts *costs, const Counter *counter, uint64_t runs)
{
    BranchKind branch = counter->stretch.branch;
    if (branch == BRANCH_NONE)
        return;
    const uint64_t *mispredicted = counter->cells + (branch == BRANCH_NOT_TAKEN ? 2 : 0);
    EngineEvent event = branch == BRANCH_INDIRECT ? EVENT_BI : EVENT_BC;
    costs->events[event] += runs;
    costs->events[event + 1] += mispredicted[1] + (event == EVENT_BC ? mispredicted[0] : 0);
}

EngineCosts counters_read(void)
{
    EngineCosts costs = last_level_misses();
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        costs.events[event] += earlier.events[event];
    for (const Group *group = last_group; group; group = group->previous) {
        for (const Counter *counter = group->counters; counter < group->counters + group->count;
             counter++) {
            uint64_t runs = count_runs(counter->cells);
            add_static_costs(&costs, counter->stretch.sum, runs);
            add_branch(&costs, counter, runs);
        }
    }
    return costs;
}

static void hand_over_instruction(Addr block, StaticCosts each, uint64_t runs, CostSink *sink)
{
    sink(block + each.offset, EVENT_IR, runs * each.fetches);
    sink(block + each.offset, EVENT_DR, runs * each.reads);
    sink(block + each.offset, EVENT_DW, runs * each.writes);
}

static void hand_over(const Counter *counter, uint64_t runs, CostSink *sink)
{
    for (size_t i = 0; i < counter->stretch.count; i++)
        hand_over_instruction(counter->block, counter->instructions[i], runs, sink);
    if (counter->stretch.count == 0)
        hand_over_instruction(counter->block, counter->stretch.sum, runs, sink);
    EngineCosts branch = {0};
    add_branch(&branch, counter, runs);
    for (EngineEvent event = EVENT_BC; event <= EVENT_BIM; event++)
        sink(counter->block + counter->stretch.sum.offset, event, branch.events[event]);
    add_static_costs(&earlier, counter->stretch.sum, runs);
    add_branch(&earlier, counter, runs);
    __builtin_memset(counter->cells, 0, sizeof(Cells));
}

void counters_hand_over(CostSink *sink)
{
    last_level_drain();
    for (const Group *group = last_group; group; group = group->previous) {
        for (size_t i = 0; i < group->count; i++) {
            uint64_t runs = count_runs(group->cells[i]);
            if (runs > 0)
                hand_over(&group->counters[i], runs, sink);
        }
    }
}

void counters_restart(void)
{
    EngineCosts inherited = counters_read();
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        earlier.events[event] -= inherited.events[event];
}
