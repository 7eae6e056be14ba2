#include "engine/sim/totals.h"

#include "engine/sim/last_level.h"
#include "engine/sim/stretch_counters.h"

static EngineCosts counted;
static EngineCosts simulated; /* at the last reading */
static uint64_t added_instructions;
static bool is_paused;
static void (*add_up_more)(EngineCosts *costs);

void totals_also_add_up(void (*add_up)(EngineCosts *costs))
{
    add_up_more = add_up;
}

void totals_add(const EngineCosts *costs)
{
    added_instructions += costs->events[EVENT_IR];
    if (!is_paused)
        events_add(counted.events, costs);
}

void totals_add_event(EngineEvent event, uint64_t amount)
{
    if (!is_paused)
        counted.events[event] =
            event_combine(event_combinations[event], counted.events[event], amount);
}

void totals_forget_maxima(void)
{
    for (EngineEvent event = 0; event < ENGINE_EVENT_COUNT; event++)
        if (event_combinations[event] == COMBINED_AS_MAXIMUM)
            counted.events[event] = 0;
}

EngineCosts totals_read(void)
{
    EngineCosts now = last_level_misses();
    stretch_counters_add_up(&now);
    if (add_up_more)
        add_up_more(&now);
    if (!is_paused)
        events_add_between(counted.events, &simulated, now);
    simulated = now;
    return counted;
}

uint64_t totals_count_all_instructions(void)
{
    totals_read();
    return simulated.events[EVENT_IR] + added_instructions;
}

void totals_set_counting(bool counts)
{
    totals_read();
    is_paused = !counts;
}

bool totals_are_counting(void)
{
    return !is_paused;
}

void totals_restart(void)
{
    totals_read();
    counted = (EngineCosts){0};
}
