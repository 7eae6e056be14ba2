#include "engine/php/tallies.h"

#include "engine/channel.h"
#include "engine/pages.h"
#include "engine/profile.h"

PhpTally *php_tally;

static PhpTally *tallies; /* by context */
static uint32_t *listed;
static size_t listed_count;

void php_tallies_init(void)
{
    tallies = pages_allocate_growing(contexts.limit * sizeof *tallies);
    listed = pages_allocate(contexts.limit * sizeof *listed);
}

static PhpTally *list(uint32_t context)
{
    if (!tallies[context].is_listed)
        listed[listed_count++] = context;
    tallies[context].is_listed = true;
    return &tallies[context];
}

void php_tallies_use(uint32_t context)
{
    current_tag = context_tag(context);
    php_tally = list(context);
}

void php_tallies_count_call(uint32_t context)
{
    list(context)->calls++;
}

void php_tallies_add_misses(const Miss *misses, size_t count)
{
    for (const Miss *miss = misses; miss < misses + count; miss++) {
        uint64_t *levels =
            tallies[context_of_tag(miss->context_tag)].misses[miss->event / EVENT_DR];
        levels[0]++;
        levels[1] += miss->misses_last_level;
    }
}

static void send(uint32_t context)
{
    const PhpTally *tally = &tallies[context];
    EngineContextCosts message = {contexts_send(context), tally->calls, {{0}}};
    for (size_t i = 0; i < COUNT_OF(tally->accesses); i++) {
        uint64_t *events = &message.costs.events[i * EVENT_DR];
        events[0] = tally->accesses[i];
        events[1] = tally->misses[i][0];
        events[2] = tally->misses[i][1];
    }
    for (BranchKind kind = BRANCH_NOT_TAKEN; kind <= BRANCH_INDIRECT; kind++)
        counters_add_branches(&message.costs, kind, tally->branches[kind - BRANCH_NOT_TAKEN]);
    channel_append(ENGINE_CONTEXT_COSTS, &message, sizeof message);
}

void php_tallies_send(void)
{
    for (size_t i = 0; i < listed_count; i++) {
        if (profile_is_recording)
            send(listed[i]);
        tallies[listed[i]] = (PhpTally){0};
    }
    listed_count = 0;
    list(context_of_tag(current_tag));
}
