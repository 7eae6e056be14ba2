/* How long some work would have taken with the machine to itself: the column time_us. */
#pragma once

#include <stdint.h>

/* In microseconds. */
typedef struct {
    int64_t wall;
    int64_t cpu, queued; /* over all its threads */

    /* From samples, or 0: while no thread could run, while some could, and that times their number
     * up to the processors'. */
    int64_t idle, busy, usable;
} ObservedTimes;

ObservedTimes observed_times_between(ObservedTimes start, ObservedTimes end);

/* The time for which no thread could run, and the CPU time over the number that could at once. */
int64_t unloaded_time(ObservedTimes times);

/*
 * The share of a run that a framework has timed by itself. `cpu` is NO_NUMBER if it gives none. Of
 * its wall time, only what the run cannot have spent running or queued is taken for waiting.
 */
ObservedTimes observed_times_of_part(ObservedTimes whole, int64_t wall, int64_t cpu);
