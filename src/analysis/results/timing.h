/* What pairs of native runs say of one benchmark or phase. docs/timing.md has the rules. */
#pragma once

#include "analysis/profile/match_functions.h"
#include "analysis/results/shift.h"
#include "model/metric.h"

enum { TIMING_PAIR_LIMIT = SHIFT_VALUE_LIMIT };

/* In microseconds. `time` is as the column time_us. */
typedef struct {
    double time, cpu, wall;
    double idle; /* for which samples found that no thread could run */
} RunTimes;

typedef enum { CLOCK_UNSURE, CLOCK_SLOWER, CLOCK_FASTER } ClockFinding;

typedef struct {
    const char *benchmark, *phase;
    Limit limit;
    size_t part_count; /* of the whole suite, which share the risk of a false alarm */
    double scale;      /* from these times to the work that was counted; 1 but for a framework */
    RunTimes pairs[TIMING_PAIR_LIMIT][SIDE_COUNT];
    size_t count;

    /* These follow from the pairs. */
    RunTimes medians[SIDE_COUNT];
    Interval time, cpu; /* in percent */
    Interval waiting;   /* the rest of the change, in percent of the earlier time */
    double wall_percent;
    ClockFinding finding;

    /* For a slowdown: the profiles that show where the time went, and their event. Or NULL. */
    const char *profiles[SIDE_COUNT];
    const char *event;
    double event_per_us;
} Timing;

void timing_add_pair(Timing *timing, RunTimes before, RunTimes after);

/* The medians in microseconds, with the later one as far from the earlier as the pairs say. */
int64_t timing_microseconds(const Timing *timing, Side side);

bool timing_is_of_waiting(const Timing *timing);

/* Whether that waiting is of threads for each other, and not of all at once. */
bool timing_is_of_locks(const Timing *timing);

/* Whether it is faster, and not only in CPU time. */
bool timing_shows_gain(const Timing *timing);

/* Whether it would have shown a rise of this many cycles, and does not. */
bool timing_clears(const Timing *timing, double claimed_cycles);

/* What more pairs could change. */
typedef struct {
    bool may_accuse;
    bool wants_gain;       /* to be as sure of that as of a slowdown */
    double claimed_cycles; /* by counts that the clock may clear; or NAN */
} ClockQuestion;

/* `budgets` is the share of its budget that has been spent. */
bool timing_needs_more(const Timing *timing, ClockQuestion question, double budgets);

/* Those of a suite, between two revisions. */
typedef struct {
    GPtrArray *parts; /* of Timing */
    GHashTable *by_key;
    GPtrArray *notes; /* sentences for the user, such as why a benchmark was not timed */
    GStringChunk *strings;
} Timings;

Timings *timings_new(void);
void timings_free(Timings *timings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timings, timings_free)

/* Copies it, and its names. */
void timings_add(Timings *timings, const Timing *timing);

/* That of the phase, or else of the nearest part around it. `timings` may be NULL. */
Timing *timings_find(const Timings *timings, const char *benchmark, const char *phase);
