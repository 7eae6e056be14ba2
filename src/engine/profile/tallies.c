#include "engine/profile/tallies.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

Tally *tallies;

static uint32_t *listed;
static size_t listed_count;

void tallies_init(void)
{
    tallies = pages_allocate_growing(contexts.limit * sizeof *tallies);
    listed = pages_allocate(contexts.limit * sizeof *listed);
}

static Tally *list(uint32_t context)
{
    if (!tallies[context].is_listed)
        listed[listed_count++] = context;
    tallies[context].is_listed = true;
    return &tallies[context];
}

void tallies_use(uint32_t context)
{
    current_tag = context_tag(context);
    running_tally = list(context);
    __builtin_prefetch(&tallies[contexts_last_found->next_found]);
}

void tallies_count_call(uint32_t context)
{
    list(context)->calls++;
}

void tallies_add_misses(const Miss *misses, size_t count)
{
    for (const Miss *miss = misses; miss < misses + count; miss++)
        tally_add_miss(&tallies[context_of_tag(miss->context_tag)], miss);
}

void tally_unpack(Tally *tally)
{
    PackedCosts packed = tally->packed;
    tally->packed = (PackedCosts){0};
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++)
        tally->misses[kind][0] +=
            (tally->packed_misses >> kind * PACKED_MISS_BITS) % (1 << PACKED_MISS_BITS);
    tally->ticks += tally->packed_misses >> PACKED_MISS_TICKS;
    tally->packed_misses = 0;
    tally->accesses[ACCESS_FETCH] += packed.fetches;
    tally->accesses[ACCESS_READ] += packed.reads;
    tally->accesses[ACCESS_WRITE] += packed.writes;
    tally->ticks += packed.ticks;
    tally->allocations += packed.allocations;
    tally->conditional[CELL_PREDICTED] += packed.predicted;
    tally->conditional[CELL_MISSED_BY_SHORT] += packed.missed_by_short;
    tally->conditional[CELL_MISSED_BY_BOTH] += packed.missed_by_both;
}

void tally_add_packed(Tally *tally, PackedCosts costs)
{
    tally_unpack(tally);
    tally->packed = costs;
    tally_unpack(tally);
}

void tally_send(Tally *tally, uint32_t context, Addr function)
{
    tally_unpack(tally);
    EngineContextCosts message = {
        contexts_send(context),
        function,
        tally->calls,
        {{[EVENT_TICKS] = tally->ticks, [EVENT_ALLOCATIONS] = tally->allocations}}};
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        message.costs.events[access_events[kind].access] = tally->accesses[kind];
        events_add_misses(message.costs.events, kind, tally->misses[kind][0],
                          tally->misses[kind][1]);
    }
    cells_add_branches(&message.costs, BRANCH_TAKEN, tally->conditional);
    cells_add_branches(&message.costs, BRANCH_INDIRECT, tally->indirect);
    if (function != 0)
        mappings_announce(function);
    channel_append(ENGINE_CONTEXT_COSTS, &message, sizeof message);
}

void tallies_send(void)
{
    for (size_t i = 0; i < listed_count; i++) {
        if (profile_is_recording())
            tally_send(&tallies[listed[i]], listed[i], 0);
        tallies[listed[i]] = (Tally){0};
    }
    listed_count = 0;
    list(context_of_tag(current_tag));
}
