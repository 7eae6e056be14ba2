#include "engine/ir/trace.h"

#include "engine/core/options.h"
#include "engine/ir/stretch_contexts.h"
#include "engine/profile/profile.h"
#include "engine/profile/tallies.h"
#include "engine/sim/first_level.h"
#include "engine/sim/totals.h"

/* In bytes. A batch stays in the processor's own first-level cache. */
enum { BATCH_SIZE = 8192 };

static union {
    TracedAccess accesses[(BATCH_SIZE + TRACE_RESERVE) / sizeof(TracedAccess)];
    TracedStretch stretches[(BATCH_SIZE + TRACE_RESERVE) / sizeof(TracedStretch)];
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

/* Returns the cell that it counts in. */
INLINE size_t predict(const TracedStretch *stretch, uint64_t *history)
{
    StretchFacts facts = stretch->facts;
    if (facts.branch == BRANCH_NONE)
        return 0;
    if (facts.branch == BRANCH_INDIRECT)
        return predictor_run_indirect(facts.branch_index, stretch->target);
    return predictor_run_conditional(facts.branch_index, facts.branch == BRANCH_TAKEN, history);
}

INLINE void add_to_tally(const TracedStretch *stretch, size_t cell)
{
    StretchFacts facts = stretch->facts;
    Tally *tally = &tallies[context_of_tag((uint32_t)stretch->origin)];
    tally->accesses[ACCESS_FETCH] += facts.fetches;
    tally->accesses[ACCESS_READ] += facts.reads;
    tally->accesses[ACCESS_WRITE] += facts.writes;
    if (facts.branch != BRANCH_NONE)
        tally->branches[facts.branch - BRANCH_NOT_TAKEN][cell]++;
}

/* In a profile, it leaves the context's tag in each stretch's origin. */
INLINE void simulate_stretches(const TracedStretch *end, ProfileKind kind)
{
    Cells cells[BRANCH_KIND_COUNT] = {{0}};
    StretchFacts sum = {.word = 0};
    uint64_t history = predictor_history;
    for (TracedStretch *stretch = FIRST_STRETCH; stretch > end; stretch--) {
        size_t cell = predict(stretch, &history);
        cells[stretch->facts.branch][cell]++;
        sum.word += stretch->facts.word;
        if (kind == PROFILE_OF_CODE)
            stretch->origin = stretch_contexts_count(stretch, cell);
        else if (kind == PROFILE_OF_SCRIPT)
            add_to_tally(stretch, cell);
    }
    predictor_history = history;
    EngineCosts costs = {
        .events = {[EVENT_IR] = sum.fetches, [EVENT_DR] = sum.reads, [EVENT_DW] = sum.writes}};
    for (BranchKind branch = BRANCH_NOT_TAKEN; branch < BRANCH_KIND_COUNT; branch++)
        cells_add_branches(&costs, branch, cells[branch]);
    totals_add(&costs);
}

/* Finds the stretch of each miss. */
static struct {
    const TracedStretch *stretch;
    const TracedAccess *end; /* of the accesses of the stretches before that */
} cursor;

static __attribute__((noinline)) void simulate_slowly(const TracedAccess *access)
{
    AccessFacts facts = access->facts;
    if (profile_kind != PROFILE_NONE && access >= cursor.end) {
        while (access >= cursor.end)
            cursor.end += cursor.stretch--->facts.traced_accesses;
        current_tag = (uint32_t)cursor.stretch[1].origin;
    }
    bool is_full =
        facts.kind == ACCESS_FETCH
            ? first_level_fetch(access->address - facts.known_size, facts.size + facts.known_size)
        : facts.kind == ACCESS_READ
            ? first_level_read(access->address, facts.size, facts.instruction)
            : first_level_write(access->address, facts.size, facts.instruction);
    if (is_full)
        last_level_drain();
}

INLINE void simulate_accesses(const TracedAccess *end, bool is_usual)
{
    static FirstLevel *const caches[] = {&instruction_cache, &data_cache, &data_cache};
    uint64_t clock = first_level_clock;
    for (const TracedAccess *access = buffer.accesses; access < end; access++) {
        FirstLevel *cache = caches[access->facts.kind];
        if (first_level_try_hit(cache, is_usual ? USUAL_FIRST_LEVEL : cache->geometry,
                                access->address, access->facts.size, ++clock))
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
    cursor.stretch = FIRST_STRETCH;
    cursor.end = buffer.accesses;
    if (instruction_cache.is_usual && data_cache.is_usual)
        simulate_accesses(accesses, true);
    else
        simulate_accesses(accesses, false);
    current_tag = last_tag;
    trace_open(owner);
}
