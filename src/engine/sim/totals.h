/* The counts of a process, of all events. */
#pragma once

#include "engine/core/basics.h"
#include "engine/events.h"

/* For events that neither the caches nor the stretch counters know of. */
void totals_add(const EngineCosts *costs);
void totals_add_event(EngineEvent event, uint64_t amount);

/* For a back end that has counters of its own. The function adds all that they have ever had. */
void totals_also_add_up(void (*add_up)(EngineCosts *costs));

/* Each event that is a maximum starts again at 0. */
void totals_forget_maxima(void);

/* Since the program started or totals_restart. */
EngineCosts totals_read(void);

/* Also those that were not counted. */
uint64_t totals_count_all_instructions(void);

/* What happens while it is off is simulated, but not counted. */
void totals_set_counting(bool counts);
bool totals_are_counting(void);

/* For a forked child. */
void totals_restart(void);
