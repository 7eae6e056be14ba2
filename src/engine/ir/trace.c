#include "engine/ir/trace.h"

#include "engine/core/options.h"
#include "engine/ir/stretch_contexts.h"
#include "engine/profile/profile.h"
#include "engine/profile/tallies.h"
#include "engine/sim/line_watch.h"
#include "engine/sim/totals.h"

/* In bytes. A batch stays in the processor's own first-level cache, and its sums fit their bits. */
enum { BATCH_SIZE = 8192, BUFFER_SIZE = BATCH_SIZE + TRACE_RESERVE };

static union {
    TracedAccess accesses[BUFFER_SIZE / sizeof(TracedAccess)];
    TracedStretch stretches[BUFFER_SIZE / sizeof(TracedStretch)];
} buffer __attribute__((aligned(64)));

#define FIRST_STRETCH (buffer.stretches + COUNT_OF(buffer.stretches) - 1)

static GuestState *owner;

void trace_open(GuestState *guest)
{
    owner = guest;
    *guest_register(guest, TRACE_ACCESSES) = (Addr)buffer.accesses;
    *guest_register(guest, TRACE_STRETCHES) = (Addr)FIRST_STRETCH;
}

void trace_close(void)
{
    owner = NULL;
}

/* A batch's Cells fit one word, with this many bits each. */
enum { CELL_BITS = 16 };

static void add_branches(EngineCosts *costs, BranchKind kind, uint64_t word)
{
    const Cells cells = {(uint16_t)word, (uint16_t)(word >> CELL_BITS), word >> 2 * CELL_BITS};
    cells_add_branches(costs, kind, cells);
}

static void simulate_access(const TracedAccess *access)
{
    AccessFacts facts = access->facts;
    uint8_t size = (uint8_t)(trace_line_size(facts.kind) - facts.last_start);
    bool is_full = false;
    if (facts.kind == ACCESS_FETCH)
        is_full = first_level_fetch(access->address - facts.more, (uint8_t)(size + facts.more));
    else if (facts.kind == ACCESS_READ)
        is_full = (options.wants_data ? line_watch_read : first_level_read)(access->address, size,
                                                                            facts.more, facts.wait);
    else
        is_full = (options.wants_data ? line_watch_write : first_level_write)(access->address, size,
                                                                              facts.more);
    if (is_full)
        last_level_drain();
}

/* For --data, an access must find the frames as they were. Returns the end of the stretch's own. */
static const TracedAccess *watch_accesses(const TracedStretch *stretch, const TracedAccess *access)
{
    uint32_t last_tag = current_tag;
    current_tag = profile_kind == PROFILE_OF_SCRIPT ? stretch->tag : current_tag;
    for (const TracedAccess *end = access + stretch->access_count; access < end; access++) {
        AccessKind kind = access->facts.kind;
        size_t last_start = access->facts.last_start;
        if (!(kind == ACCESS_FETCH
                  ? first_level_try_hit(&instruction_cache, instruction_cache.geometry,
                                        access->address, last_start, ++first_level_clock)
                  : line_watch_try_hit(access->address, DATA_LINE_SIZE - last_start,
                                       kind == ACCESS_WRITE)))
            simulate_access(access);
    }
    current_tag = last_tag;
    return access;
}

/* In a profile, it leaves each stretch with its context's tag. */
INLINE void simulate_stretches(const TracedStretch *end, ProfileKind kind)
{
#define CELL_STEPS                                                                                 \
    {                                                                                              \
        1, 1 << CELL_BITS, UINT64_C(1) << 2 * CELL_BITS                                            \
    }
    static const uint64_t steps[][STATE_COUNT] = {[BRANCH_NOT_TAKEN] = CELL_STEPS,
                                                  [BRANCH_TAKEN] = CELL_STEPS,
                                                  [BRANCH_INDIRECT] = CELL_STEPS};
    uint64_t ticks = 0;
    uint64_t allocations = 0;
    uint64_t conditional = 0;
    uint64_t indirect = 0;
    StretchFacts sum = {.word = 0};
    uint32_t history = predictor_history;
    const TracedAccess *watched = buffer.accesses;
    for (TracedStretch *stretch = FIRST_STRETCH; stretch > end; stretch--) {
        size_t branch = stretch->facts.branch;
        size_t cell = 0;
        size_t long_row = stretch->time.long_row;
        sum.word += stretch->facts.word;
        ticks += traced_ticks(stretch);
        allocations += stretch->time.allocations;
        if (SELDOM(branch == BRANCH_INDIRECT)) {
            cell = predictor_run_indirect(stretch->facts.place, long_row, stretch->target);
            indirect += steps[branch][cell];
        } else {
            cell = predictor_run_conditional(stretch->facts.place, long_row, branch, &history);
            conditional += steps[branch][cell];
        }
        if (kind != PROFILE_NONE && SELDOM(options.wants_data))
            watched = watch_accesses(stretch, watched);
        if (kind == PROFILE_OF_CODE) {
            stretch->tag = stretch_contexts_count(stretch, cell);
            stretch->tally = running_tally;
        } else if (kind == PROFILE_OF_SCRIPT) {
            traced_add_to_tally(stretch, cell, &tallies[context_of_tag(stretch->tag)]);
        }
    }
    predictor_history = history;
    EngineCosts costs = {.events = {[EVENT_IR] = sum.fetches,
                                    [EVENT_DR] = sum.reads,
                                    [EVENT_DW] = sum.writes,
                                    [EVENT_TICKS] = ticks,
                                    [EVENT_ALLOCATIONS] = allocations}};
    add_branches(&costs, BRANCH_TAKEN, conditional);
    add_branches(&costs, BRANCH_INDIRECT, indirect);
    totals_add(&costs);
}

/* Finds the stretch of each miss. */
static struct {
    const TracedStretch *stretch;
    const TracedAccess *end; /* of the accesses of the stretches before that */
} cursor;

static __attribute__((noinline)) void simulate_slowly(const TracedAccess *access)
{
    if (profile_kind != PROFILE_NONE && access >= cursor.end) {
        while (access >= cursor.end)
            cursor.end += cursor.stretch--->access_count;
        current_tag = cursor.stretch[1].tag;
        if (profile_kind == PROFILE_OF_CODE)
            running_tally = cursor.stretch[1].tally;
    }
    simulate_access(access);
}

INLINE void simulate_accesses(const TracedAccess *end, bool is_usual)
{
    static FirstLevel *const caches[] = {&instruction_cache, &data_cache, &data_cache};
    uint64_t clock = first_level_clock;
#pragma GCC unroll 4
    for (const TracedAccess *access = buffer.accesses; access < end; access++) {
        FirstLevel *cache = caches[access->facts.kind];
        if (first_level_try_hit(cache, is_usual ? USUAL_FIRST_LEVEL : cache->geometry,
                                access->address, access->facts.last_start, ++clock))
            continue;
        first_level_clock = clock;
        simulate_slowly(access);
        clock = first_level_clock;
    }
    first_level_clock = clock;
}

void trace_simulate(void)
{
    if (!owner)
        return;
    const TracedStretch *stretches = (const void *)*guest_register(owner, TRACE_STRETCHES);
    const TracedAccess *accesses = (const void *)*guest_register(owner, TRACE_ACCESSES);
    if (stretches == FIRST_STRETCH)
        return;
    if (profile_kind == PROFILE_NONE)
        simulate_stretches(stretches, PROFILE_NONE);
    else if (profile_kind == PROFILE_OF_CODE)
        simulate_stretches(stretches, PROFILE_OF_CODE);
    else
        simulate_stretches(stretches, PROFILE_OF_SCRIPT);
    uint32_t last_tag = current_tag;
    Tally *last_tally = running_tally;
    cursor.stretch = FIRST_STRETCH;
    cursor.end = buffer.accesses;
    if (options.wants_data)
        accesses = buffer.accesses;
    if (instruction_cache.is_usual && data_cache.is_usual)
        simulate_accesses(accesses, true);
    else
        simulate_accesses(accesses, false);
    current_tag = last_tag;
    running_tally = last_tally;
    trace_open(owner);
}
