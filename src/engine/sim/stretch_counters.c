#include "engine/sim/stretch_counters.h"

#include "engine/core/hash.h"

enum { BUCKET_COUNT = 1 << 13 };

/* Counters are named by their numbers, and 0 ends a list. */
typedef struct {
    StaticCosts sum; /* with the BranchKind in place of an offset */
    uint32_t next;
} Counter;

static Cells cells[COUNTER_LIMIT] __attribute__((aligned(64)));
static Counter counters[COUNTER_LIMIT];
static uint32_t buckets[BUCKET_COUNT];
static size_t count = 1;
static EngineCosts collected;

bool stretch_counters_are_nearly_full(void)
{
    return count + BLOCK_STRETCH_LIMIT > COUNTER_LIMIT;
}

INLINE uint64_t first_word_of(StaticCosts sum)
{
    return sum.offset | (uint64_t)sum.accesses[ACCESS_FETCH] << 16 |
           (uint64_t)sum.accesses[ACCESS_READ] << 32 | (uint64_t)sum.accesses[ACCESS_WRITE] << 48;
}

INLINE uint64_t second_word_of(StaticCosts sum)
{
    return sum.ticks | (uint64_t)sum.allocations << 16;
}

size_t stretch_counters_number(const Stretch *stretch)
{
    StaticCosts sum = stretch->sum;
    sum.offset = stretch->branch;
    uint32_t *bucket = &buckets[hash_mix(first_word_of(sum), second_word_of(sum)) % BUCKET_COUNT];
    for (uint32_t number = *bucket; number != 0; number = counters[number].next)
        if (first_word_of(counters[number].sum) == first_word_of(sum) &&
            second_word_of(counters[number].sum) == second_word_of(sum))
            return number;
    counters[count] = (Counter){sum, *bucket};
    *bucket = (uint32_t)count;
    return count++;
}

uint64_t *stretch_counters_find(const Stretch *stretch)
{
    return cells[stretch_counters_number(stretch)];
}

/* It empties them, since few run between two marks, and an empty one is passed quickly. */
static void collect(void)
{
    EngineCosts *costs = &collected;
    for (size_t number = 1; number < count; number++) {
        uint64_t runs = cells_count_runs(cells[number]);
        if (!SELDOM(runs != 0))
            continue;
        StaticCosts each = counters[number].sum;
#pragma GCC unroll 3
        for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
            costs->events[access_events[kind].access] += runs * each.accesses[kind];
        costs->events[EVENT_TICKS] += runs * each.ticks;
        costs->events[EVENT_ALLOCATIONS] += runs * each.allocations;
        cells_add_branches(costs, each.offset, cells[number]);
        for (Cell cell = 0; cell < CELL_COUNT; cell++)
            cells[number][cell] = 0;
    }
}

void stretch_counters_add_up(EngineCosts *costs)
{
    collect();
    events_add(costs->events, &collected);
}

void stretch_counters_forget(void)
{
    collect();
    zero_bytes(buckets, sizeof buckets);
    count = 1;
}
