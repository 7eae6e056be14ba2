#include "workflow/paired_runs.h"

#include "base/text.h"

#include <math.h>

/* docs/timing.md states it. */
#define LONGEST_TIMING_US (INT64_C(600) * G_USEC_PER_SEC)
enum { MOST_BUDGETS = 4 };

void paired_runs_free(void *data)
{
    PairedRuns *runs = data;
    for (Side side = 0; side < SIDE_COUNT; side++)
        benchmark_free(runs->sides[side]);
    g_array_unref(runs->parts);
    g_free(runs->fault);
    g_free(runs);
}

/* NULL unless it was ok. */
static Measurement *run_side(PairedRuns *runs, Side side, const RunContext *context)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Measurement) run = measure(runs->sides[side], context, &error);
    if (run && measurement_is_ok(run))
        return g_steal_pointer(&run);
    text_replace(&runs->fault, !run ? g_strdup(error->message)
                               : run->reaches_work_tree
                                   ? g_strdup(REACHES_WORK_TREE)
                                   : g_strconcat("in one more native run ",
                                                 run->fault ? run->fault : "it was stopped", NULL));
    return NULL;
}

static const Result *find_row(const Measurement *run, const char *phase)
{
    for (size_t i = 0; i < run->rows->len; i++)
        if (strcmp(((const Result *)run->rows->pdata[i])->phase, phase) == 0)
            return run->rows->pdata[i];
    return NULL;
}

static bool lacks_marked_phase(const PairedRuns *runs, const Measurement *run)
{
    for (size_t i = 0; i < runs->parts->len; i++) {
        const TimedPart *part = &g_array_index(runs->parts, TimedPart, i);
        if (part->is_marked && !find_row(run, part->timing.phase))
            return true;
    }
    return false;
}

/* The guard sees more kinds of mark than the probe, but more slowly. Neither tells threads apart.
 */
static Measurement *try_side(PairedRuns *runs, Side side, const RunContext *context)
{
    g_autoptr(Measurement) run = run_side(runs, side, context);
    const Tool *tool = runs->sides[side]->tool;
    bool has_guard_marks = tool->paired.guard_flags & GUARD_SENDS_MARKS;
    if (!tool->wants_phases || context->interrupt->is_requested ||
        (run && (has_guard_marks || !lacks_marked_phase(runs, run))))
        return g_steal_pointer(&run);
    for (Side each = 0; each < SIDE_COUNT; each++) {
        runs->sides[each]->tool->wants_phases = !has_guard_marks;
        runs->sides[each]->tool->paired.guard_flags = has_guard_marks ? 0 : GUARD_SENDS_MARKS;
    }
    g_clear_pointer(&runs->fault, g_free);
    return try_side(runs, side, context);
}

/* Output that differs between two native runs, as a time does, says nothing. */
static void check_output(PairedRuns *runs, const Measurement *trial, const RunContext *context)
{
    const char *hash = find_row(trial, "")->output_hash;
    if (!*runs->counted_output || strcmp(hash, runs->counted_output) == 0)
        return;
    g_autoptr(Measurement) again = run_side(runs, SIDE_AFTER, context);
    runs->has_other_output = again && strcmp(hash, find_row(again, "")->output_hash) == 0;
}

/* Both sides then make the iterations that the slower one has found to take long enough. */
static void settle_iterations(PairedRuns *runs, Measurement *const trials[SIDE_COUNT])
{
    int64_t before = find_row(trials[SIDE_BEFORE], "")->counts.calls;
    int64_t after = find_row(trials[SIDE_AFTER], "")->counts.calls;
    runs->iterations = MAX(MIN(before, after), 0);
    int64_t counted = runs->sides[SIDE_AFTER]->target->variant.iterations;
    for (size_t i = 0; runs->iterations > 0 && counted > 0 && i < runs->parts->len; i++)
        g_array_index(runs->parts, TimedPart, i).timing.scale =
            (double)counted / (double)runs->iterations;
    for (Side side = 0; side < SIDE_COUNT; side++)
        runs->sides[side]->tool->iterations = runs->iterations;
}

/* The first run of each side fills the caches, and has every path checked, so it is not timed. */
static bool make_trials(PairedRuns *runs, const RunContext *context)
{
    g_autoptr(Measurement) after = try_side(runs, SIDE_AFTER, context);
    if (after)
        check_output(runs, after, context);
    g_autoptr(Measurement) before =
        after && !runs->fault && runs->needs_pairs ? try_side(runs, SIDE_BEFORE, context) : NULL;
    if (!before)
        return false;
    settle_iterations(runs, (Measurement *[]){before, after});
    bool samples = before->has_several_threads || after->has_several_threads;
    for (Side side = 0; side < SIDE_COUNT; side++)
        runs->sides[side]->tool->paired.guard_flags |=
            GUARD_TRUSTS_READS | (samples ? GUARD_SAMPLES_THREADS : 0);
    TimedPart *parts = (TimedPart *)runs->parts->data;
    for (size_t i = 0; i < runs->parts->len; i++)
        parts[i].is_timed =
            find_row(before, parts[i].timing.phase) && find_row(after, parts[i].timing.phase);
    return true;
}

/* Where a thread's time in the queue was not seen, only the CPU time can be trusted. */
static RunTimes read_times(const PairedRuns *runs, const Measurement *run, const Result *row,
                           bool has_waiting)
{
    double scale = runs->iterations > 0 ? (double)runs->iterations / (double)row->counts.calls : 1;
    Counts counts = row->counts;
    return (RunTimes){scale * (double)(has_waiting ? counts.time_us : counts.cpu_us),
                      scale * (double)counts.cpu_us, scale * (double)counts.wall_us,
                      scale * (double)run->idle_us};
}

static void add_times(const PairedRuns *runs, const Measurement *before, const Measurement *after)
{
    for (size_t i = 0; i < runs->parts->len; i++) {
        TimedPart *part = &g_array_index(runs->parts, TimedPart, i);
        const Result *old = find_row(before, part->timing.phase);
        const Result *new = find_row(after, part->timing.phase);
        part->is_timed = part->is_timed && old && new;
        if (!part->is_timed)
            continue;
        bool has_waiting = old->counts.time_us != NO_NUMBER && new->counts.time_us != NO_NUMBER;
        timing_add_pair(&part->timing, read_times(runs, before, old, has_waiting),
                        read_times(runs, after, new, has_waiting));
    }
}

static bool add_pair(PairedRuns *runs, const RunContext *context)
{
    bool is_in_order = g_random_boolean();
    g_autoptr(Measurement) earlier =
        run_side(runs, is_in_order ? SIDE_BEFORE : SIDE_AFTER, context);
    g_autoptr(Measurement) later =
        earlier ? run_side(runs, is_in_order ? SIDE_AFTER : SIDE_BEFORE, context) : NULL;
    if (later)
        add_times(runs, is_in_order ? earlier : later, is_in_order ? later : earlier);
    g_atomic_int_inc(&runs->pair_count);
    return later != NULL;
}

static bool is_within(const char *phase, const char *outer)
{
    return !*outer || path_is_within(phase, outer);
}

/* A part also answers for those within it that have no times of their own. */
static double find_claim(const PairedRuns *runs, const TimedPart *part)
{
    double claim = part->claimed_cycles;
    for (size_t i = 0; i < runs->parts->len; i++) {
        const TimedPart *other = &g_array_index(runs->parts, TimedPart, i);
        if (!other->is_timed && is_within(other->timing.phase, part->timing.phase))
            claim = fmin(claim, other->claimed_cycles);
    }
    return claim;
}

/* Beside counts that accuse it, a slowdown matters only if it is of waiting, which they miss. */
static bool needs_more(const PairedRuns *runs, double budgets)
{
    bool needs = false;
    for (size_t i = 0; i < runs->parts->len && !needs; i++) {
        const TimedPart *part = &g_array_index(runs->parts, TimedPart, i);
        const Timing *timing = &part->timing;
        bool may_accuse =
            runs->accusations == 0 || (runs->accusations == ACCUSED_OF_WORK &&
                                       timing->time.low > 0 && timing_is_of_waiting(timing));
        ClockQuestion question = {may_accuse, runs->wants_gain, find_claim(runs, part)};
        needs = part->is_timed && timing_needs_more(timing, question, budgets);
    }
    return needs;
}

void paired_runs_make(PairedRuns *runs, const RunContext *context)
{
    int64_t started_us = g_get_monotonic_time();
    int64_t longest_us = MAX(LONGEST_TIMING_US, MOST_BUDGETS * runs->budget_us);
    bool goes_on = !context->interrupt->is_requested && make_trials(runs, context);
    while (goes_on && add_pair(runs, context)) {
        int64_t spent_us = g_get_monotonic_time() - started_us;
        goes_on = needs_more(runs, (double)spent_us / (double)runs->budget_us);
        runs->is_cut_short = goes_on && spent_us > longest_us;
        goes_on &= !runs->is_cut_short;
    }
}
