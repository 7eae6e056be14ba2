#include "analysis/results/timing.h"

#include "analysis/results/sample.h"

#include <math.h>

/* Of each end of an interval, and of a verdict that is luck: for a false alarm, in a whole suite.
 */
#define INTERVAL_RISK 0.01
#define LUCK_RISK 2e-5

/* Another layout of the same code in memory can move its time by this much. */
#define RESOLUTION_PERCENT 3.0
#define RESOLUTION_US 100.0

/* One copy of a program can start 0.15 ms sooner than another, in every run. */
#define PROCESS_START_US 300.0

/* A slowdown's interval may reach this far below its limit, in percent. */
#define SLACK 2.0

/* No processor is faster, so a claim in cycles is worth at least this time. */
#define MOST_CYCLES_PER_US 10000.0

/* CPU time over time, from which threads are taken to overlap. */
#define SEVERAL_THREADS 1.05

enum {
    FEWEST_PAIRS = 3,
    FEWEST_WITHIN_BUDGET = 4,
    FEWEST_FOR_INTERVAL = 6,
    MOST_PATIENT_BUDGETS = 3
};

static double read_time(const RunTimes *times, size_t offset)
{
    return fmax(*(const double *)((const char *)times + offset), 1);
}

static double find_median(const Timing *timing, Side side, size_t offset)
{
    int64_t values[TIMING_PAIR_LIMIT];
    for (size_t i = 0; i < timing->count; i++)
        values[i] = llround(read_time(&timing->pairs[i][side], offset));
    return (double)number_median(values, timing->count);
}

/* Until there are enough pairs for that risk, the interval is their range. */
static double usual_risk(const Timing *timing)
{
    return fmax(INTERVAL_RISK, ldexp(1, -(int)timing->count));
}

static Interval estimate_percent(const Timing *timing, size_t offset, double risk)
{
    double ratios[TIMING_PAIR_LIMIT];
    for (size_t i = 0; i < timing->count; i++)
        ratios[i] = log(read_time(&timing->pairs[i][SIDE_AFTER], offset) /
                        read_time(&timing->pairs[i][SIDE_BEFORE], offset));
    Interval shift = shift_estimate(ratios, timing->count, risk);
    return (Interval){100 * expm1(shift.middle), 100 * expm1(shift.low), 100 * expm1(shift.high)};
}

static Interval estimate_waiting(const Timing *timing)
{
    double rises[TIMING_PAIR_LIMIT];
    for (size_t i = 0; i < timing->count; i++) {
        RunTimes before = timing->pairs[i][SIDE_BEFORE];
        RunTimes after = timing->pairs[i][SIDE_AFTER];
        rises[i] = 100 * (after.time - after.cpu - (before.time - before.cpu)) /
                   timing->medians[SIDE_BEFORE].time;
    }
    return shift_estimate(rises, timing->count, usual_risk(timing));
}

/* In percent of the earlier time. */
static double at_least_process_start(const Timing *timing, double microseconds)
{
    bool is_whole_run = !*timing->phase;
    return 100 * fmax(microseconds, is_whole_run ? PROCESS_START_US : 0) /
           timing->medians[SIDE_BEFORE].time;
}

static double resolution(const Timing *timing)
{
    return fmax(RESOLUTION_PERCENT, at_least_process_start(timing, RESOLUTION_US));
}

static double limit_percent(const Timing *timing)
{
    return !timing->limit.enabled
               ? HUGE_VAL
               : fmax(timing->limit.percent,
                      at_least_process_start(timing, (double)timing->limit.amount));
}

/* The time of threads that run at once is an estimate, so the wall clock must lean the same way. */
static bool wall_agrees(const Timing *timing, double least_percent)
{
    bool is_parallel = false;
    for (Side side = 0; side < SIDE_COUNT; side++)
        is_parallel |= timing->medians[side].cpu > SEVERAL_THREADS * timing->medians[side].time;
    return !is_parallel || timing->wall_percent / least_percent >= 1;
}

static ClockFinding find(const Timing *timing)
{
    double limit = limit_percent(timing);
    Interval time = timing->time;
    Interval sure = estimate_percent(timing, offsetof(RunTimes, time),
                                     LUCK_RISK / (double)MAX(timing->part_count, 1));
    if (sure.low > 0 && time.middle > limit && time.low > limit - SLACK &&
        wall_agrees(timing, SLACK))
        return CLOCK_SLOWER;
    double back = -100 * time.middle / (100 + time.middle);
    return sure.high < 0 && back > limit && timing_shows_gain(timing) ? CLOCK_FASTER : CLOCK_UNSURE;
}

void timing_add_pair(Timing *timing, RunTimes before, RunTimes after)
{
    timing->pairs[timing->count][SIDE_BEFORE] = before;
    timing->pairs[timing->count++][SIDE_AFTER] = after;
    for (Side side = 0; side < SIDE_COUNT; side++)
        timing->medians[side] = (RunTimes){find_median(timing, side, offsetof(RunTimes, time)),
                                           find_median(timing, side, offsetof(RunTimes, cpu)),
                                           find_median(timing, side, offsetof(RunTimes, wall)),
                                           find_median(timing, side, offsetof(RunTimes, idle))};
    timing->time = estimate_percent(timing, offsetof(RunTimes, time), usual_risk(timing));
    timing->cpu = estimate_percent(timing, offsetof(RunTimes, cpu), usual_risk(timing));
    timing->wall_percent = estimate_percent(timing, offsetof(RunTimes, wall), 0).middle;
    timing->waiting = estimate_waiting(timing);
    timing->finding = find(timing);
}

int64_t timing_microseconds(const Timing *timing, Side side)
{
    double before = timing->scale * timing->medians[SIDE_BEFORE].time;
    return llround(side == SIDE_BEFORE ? before : before * (1 + timing->time.middle / 100));
}

bool timing_is_of_waiting(const Timing *timing)
{
    return timing->waiting.middle > timing->time.middle / 2;
}

bool timing_is_of_locks(const Timing *timing)
{
    RunTimes before = timing->medians[SIDE_BEFORE];
    RunTimes after = timing->medians[SIDE_AFTER];
    return before.cpu > SEVERAL_THREADS * (before.time - before.idle) &&
           after.idle - before.idle < (after.time - before.time) / 2;
}

static bool is_surely_under(const Timing *timing, size_t offset, double percent)
{
    return estimate_percent(timing, offset, LUCK_RISK).high < percent;
}

bool timing_shows_gain(const Timing *timing)
{
    return timing->time.high < -resolution(timing) && wall_agrees(timing, -SLACK) &&
           is_surely_under(timing, offsetof(RunTimes, time), 0);
}

static double claimed_percent(const Timing *timing, double claimed_cycles)
{
    double cpu_us = timing->scale * timing->medians[SIDE_BEFORE].cpu;
    return 100 * fmax(claimed_cycles, 0) / MOST_CYCLES_PER_US / cpu_us;
}

/* The CPU time must stay under this, in percent, to clear the claim. */
static double clearing_bound(const Timing *timing, double claimed_cycles)
{
    return fmin(claimed_percent(timing, claimed_cycles) - resolution(timing), RESOLUTION_PERCENT);
}

bool timing_clears(const Timing *timing, double claimed_cycles)
{
    return timing_shows_gain(timing) ||
           (timing->time.high < RESOLUTION_PERCENT &&
            timing->cpu.high < clearing_bound(timing, claimed_cycles) &&
            is_surely_under(timing, offsetof(RunTimes, cpu),
                            claimed_percent(timing, claimed_cycles)));
}

/*
 * The most that a change may still turn out to be, as far as that is worth asking: the end of its
 * interval within the budget, its estimate from three budgets on, and between them in between.
 */
static double find_reach(double middle, double end, double budgets)
{
    return middle + (end - middle) *
                        CLAMP((MOST_PATIENT_BUDGETS - budgets) / (MOST_PATIENT_BUDGETS - 1), 0, 1);
}

bool timing_needs_more(const Timing *timing, ClockQuestion question, double budgets)
{
    if (timing->count < (budgets > 1 ? FEWEST_PAIRS : FEWEST_WITHIN_BUDGET))
        return true;
    if (timing->count == TIMING_PAIR_LIMIT || timing->finding != CLOCK_UNSURE)
        return false;
    Interval time = timing->time;
    /* The range of a few pairs is no 98% interval. */
    double limit = limit_percent(timing) - (timing->count < FEWEST_FOR_INTERVAL ? SLACK : 0);
    double least_time = find_reach(time.middle, time.low, budgets);
    double least_cpu = find_reach(timing->cpu.middle, timing->cpu.low, budgets);
    bool may_clear = !isnan(question.claimed_cycles) &&
                     !timing_clears(timing, question.claimed_cycles) &&
                     (least_time < -resolution(timing) ||
                      (least_time < RESOLUTION_PERCENT &&
                       least_cpu < clearing_bound(timing, question.claimed_cycles)));
    return may_clear ||
           (question.may_accuse && find_reach(time.middle, time.high, budgets) > limit) ||
           (question.wants_gain && time.middle < -limit_percent(timing));
}

Timings *timings_new(void)
{
    Timings *timings = g_new(Timings, 1);
    *timings = (Timings){g_ptr_array_new_with_free_func(g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1024)};
    return timings;
}

void timings_free(Timings *timings)
{
    if (!timings)
        return;
    g_ptr_array_unref(timings->parts);
    g_hash_table_unref(timings->by_key);
    g_ptr_array_unref(timings->notes);
    g_string_chunk_free(timings->strings);
    g_free(timings);
}

void timings_add(Timings *timings, const Timing *timing)
{
    Timing *copy = g_memdup2(timing, sizeof *timing);
    copy->benchmark = g_string_chunk_insert_const(timings->strings, timing->benchmark);
    copy->phase = g_string_chunk_insert_const(timings->strings, timing->phase);
    g_ptr_array_add(timings->parts, copy);
    g_hash_table_insert(timings->by_key, sample_key(copy->benchmark, copy->phase), copy);
}

Timing *timings_find(const Timings *timings, const char *benchmark, const char *phase)
{
    g_autofree char *key = sample_key(benchmark, phase);
    char *path = key + strlen(key) - strlen(phase);
    Timing *timing = NULL;
    while (timings && !(timing = g_hash_table_lookup(timings->by_key, key)) && *path) {
        char *slash = strrchr(path, '/');
        *(slash ? slash : path) = '\0';
    }
    return timing;
}
