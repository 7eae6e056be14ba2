/* The events of events.def, and which of them an access or a branch causes. */
#pragma once

#include "engine/data_counts.h"

#include <stddef.h>
#include <stdint.h>

typedef enum {
#define EVENT(constant, name, combination) EVENT_##constant,
#include "engine/events.def"
#undef EVENT
    ENGINE_EVENT_COUNT
} EngineEvent;

/* An instruction takes a fraction of a cycle. benchcli turns the ticks into whole cycles. */
enum { TICKS_PER_CYCLE = 32 };

typedef enum { COMBINED_AS_SUM, COMBINED_AS_MAXIMUM } EventCombination;

static const uint8_t event_combinations[] = {
#define EVENT(constant, name, combination) COMBINED_AS_##combination,
#include "engine/events.def"
#undef EVENT
};

/* As the engine announces them, such as "Ir:SUM I1mr:SUM ". */
static const char event_descriptions[] =
#define EVENT(constant, name, combination) name ":" #combination " "
#include "engine/events.def"
#undef EVENT
    ;

typedef struct {
    uint64_t events[ENGINE_EVENT_COUNT];
} EngineCosts;

static inline uint64_t event_combine(EventCombination combination, uint64_t first, uint64_t second)
{
    return combination == COMBINED_AS_SUM ? first + second : first > second ? first : second;
}

/* `costs` has a value for each event. */
static inline void events_add(uint64_t *costs, const EngineCosts *more)
{
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        costs[event] = event_combine(event_combinations[event], costs[event], more->events[event]);
}

/* Adds what has happened between two readings. A maximum has no difference, so the later counts. */
static inline void events_add_between(uint64_t *costs, const EngineCosts *earlier,
                                      EngineCosts later)
{
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        if (event_combinations[event] == COMBINED_AS_SUM)
            later.events[event] -= earlier->events[event];
    events_add(costs, &later);
}

typedef enum { ACCESS_FETCH, ACCESS_READ, ACCESS_WRITE, ACCESS_KIND_COUNT } AccessKind;

static const struct {
    EngineEvent access, first_level_miss, last_level_miss;
} access_events[ACCESS_KIND_COUNT] = {
    [ACCESS_FETCH] = {EVENT_IR, EVENT_I1MR, EVENT_ILMR},
    [ACCESS_READ] = {EVENT_DR, EVENT_D1MR, EVENT_DLMR},
    [ACCESS_WRITE] = {EVENT_DW, EVENT_D1MW, EVENT_DLMW},
};

/* The first two are the outcomes of a conditional branch. */
typedef enum {
    BRANCH_NONE,
    BRANCH_NOT_TAKEN,
    BRANCH_TAKEN,
    BRANCH_INDIRECT,
    BRANCH_KIND_COUNT
} BranchKind;

static inline void events_add_branches(uint64_t *costs, BranchKind kind, uint64_t runs,
                                       uint64_t mispredictions)
{
    if (kind == BRANCH_NONE)
        return;
    costs[kind == BRANCH_INDIRECT ? EVENT_BI : EVENT_BC] += runs;
    costs[kind == BRANCH_INDIRECT ? EVENT_BIM : EVENT_BCM] += mispredictions;
}

static inline void events_add_misses(uint64_t *costs, AccessKind kind, uint64_t first_level,
                                     uint64_t last_level)
{
    costs[access_events[kind].first_level_miss] += first_level;
    costs[access_events[kind].last_level_miss] += last_level;
}
