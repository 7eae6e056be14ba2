/* Counters for translated code to raise by itself. One stands for all the events of a stretch. */
#pragma once

#include "engine/sim/predictor.h"
#include "engine/sim/stretch.h"

/* Large programs have about 10,000. */
enum { COUNTER_LIMIT = 1 << 15 };

/* The number of the stretch's counter. Stretches with equal events share one. */
size_t stretch_counters_number(const Stretch *stretch);

/* The cells of that counter. */
uint64_t *stretch_counters_find(const Stretch *stretch);

/* Whether another block might find no room. */
bool stretch_counters_are_nearly_full(void);

/* Frees every counter, and keeps the sums. No translation that has one may be left. */
void stretch_counters_forget(void);

/* Adds all that they have ever counted. */
void stretch_counters_add_up(EngineCosts *costs);
