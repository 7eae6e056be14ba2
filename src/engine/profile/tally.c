#include "engine/profile/tally.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

static TallySums *all_sums;
static uint32_t sums_count;

void tally_sums_init(size_t limit)
{
    all_sums = pages_allocate_growing((limit + 1) * sizeof *all_sums);
}

void tally_sums_forget(void)
{
    sums_count = 0;
}

TallySums *tally_sums_of(Tally *tally)
{
    if (SELDOM(tally->sums == 0))
        all_sums[tally->sums = ++sums_count] = (TallySums){0};
    return &all_sums[tally->sums];
}

void tally_unpack_into(Tally *tally, TallySums *sums)
{
    PackedCosts packed = tally->packed;
    PackedBranches branches = tally->packed_branches;
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        sums->misses[kind][0] +=
            (tally->packed_misses >> kind * PACKED_MISS_BITS) % (1 << PACKED_MISS_BITS);
    sums->ticks += (tally->packed_misses >> PACKED_MISS_TICKS) + packed.ticks;
    sums->accesses[ACCESS_FETCH] += packed.fetches;
    sums->accesses[ACCESS_READ] += packed.reads;
    sums->accesses[ACCESS_WRITE] += packed.writes;
    sums->allocations += packed.allocations;
    sums->calls += branches.calls;
    sums->conditional[CELL_PREDICTED] += packed.predicted;
    sums->conditional[CELL_MISSED_BY_SHORT] += packed.missed_by_short;
    sums->conditional[CELL_MISSED_BY_BOTH] += packed.missed_by_both;
    sums->indirect[CELL_PREDICTED] += branches.predicted;
    sums->indirect[CELL_MISSED_BY_SHORT] += branches.missed_by_short;
    sums->indirect[CELL_MISSED_BY_BOTH] += branches.missed_by_both;
    tally->packed = (PackedCosts){0};
    tally->packed_branches.word = tally->packed_misses = 0;
}

void tally_unpack(Tally *tally)
{
    tally_unpack_into(tally, tally_sums_of(tally));
}

void tally_sums_add_to(const TallySums *sums, EngineCosts *costs)
{
    costs->events[EVENT_TICKS] += sums->ticks;
    costs->events[EVENT_ALLOCATIONS] += sums->allocations;
#pragma GCC unroll 3
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        costs->events[access_events[kind].access] += sums->accesses[kind];
        events_add_misses(costs->events, kind, sums->misses[kind][0], sums->misses[kind][1]);
    }
    cells_add_branches(costs, BRANCH_TAKEN, sums->conditional);
    cells_add_branches(costs, BRANCH_INDIRECT, sums->indirect);
}

bool tally_is_worth_sending(const Tally *tally)
{
    return profile_is_recording() && (tally->packed.words[1] | tally->packed_branches.word |
                                      tally->packed_misses | tally->sums) != 0;
}

void tally_send(Tally *tally, uint32_t context, Addr function)
{
    if (tally_is_worth_sending(tally)) {
        TallySums sums = all_sums[tally->sums];
        tally_unpack_into(tally, &sums);
        EngineContextCosts message = {contexts_send(context), function, sums.calls, {{0}}};
        tally_sums_add_to(&sums, &message.costs);
        if (function != 0)
            mappings_announce(function);
        channel_append(ENGINE_CONTEXT_COSTS, &message, sizeof message);
    }
    *tally = (Tally){0};
}
