#include "analysis/results/compare_clock.h"

#include "analysis/results/sample.h"

#include <math.h>

/* A cause must have this much of the time that was lost. */
#define LEAST_MEASURED_SHARE 0.4
#define LEAST_PREDICTED_SHARE 0.25

/* Of the processor that predicted_cycles stands for. */
#define CYCLES_PER_US 4000.0

/* Bytes and sleep cost only time, though none of the processor. */
static bool is_cleared_by_gain(MetricId id)
{
    return id == METRIC_io_bytes || id == METRIC_sleep_us;
}

static bool may_be_cleared(const Change *change)
{
    MetricId id = metric_find(change->metric);
    return id < METRIC_COUNT && !change->has_own_limit &&
           (!gate_is_beyond_cycles(id) || is_cleared_by_gain(id));
}

/* The clock has its own word on times. */
static bool is_accusation(const Change *change)
{
    MetricId id = metric_find(change->metric);
    return change->verdict == VERDICT_REGRESSION && id != METRIC_time_us &&
           (id != METRIC_cpu_us || change->has_own_limit);
}

Accusations outcome_accusations(const Outcome *outcome)
{
    Accusations found = 0;
    for (size_t i = 0; i < outcome->changes->len; i++) {
        const Change *change = &g_array_index(outcome->changes, Change, i);
        if (is_accusation(change))
            found |= may_be_cleared(change) ? ACCUSED_OF_WORK : ACCUSED_FOR_GOOD;
    }
    return found;
}

static double rise_in_cycles(Counts before, Counts after)
{
    MetricId id =
        before.predicted_cycles != NO_NUMBER ? METRIC_predicted_cycles : METRIC_estimated_cycles;
    return (double)after.values[id] - (double)before.values[id];
}

/* A part that was not timed by itself can claim no more than the one around it. */
static double find_claim(const Comparer *comparer, const Timing *timing)
{
    Counts timed[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++)
        timed[side] =
            sample_medians(comparer_find_sample(comparer, side, timing->benchmark, timing->phase));
    return fmin(rise_in_cycles(comparer->pair.before, comparer->pair.after),
                rise_in_cycles(timed[SIDE_BEFORE], timed[SIDE_AFTER]));
}

void clock_judge(Comparer *comparer, Outcome *outcome)
{
    const Timing *timing = outcome->timing =
        timings_find(comparer->rules->timings, outcome->after->benchmark, outcome->after->phase);
    outcome->claimed_cycles = rise_in_cycles(comparer->pair.before, comparer->pair.after);
    if (!timing)
        return;
    bool clears =
        outcome_accusations(outcome) != 0 && timing_clears(timing, find_claim(comparer, timing));
    for (guint i = outcome->changes->len; i-- > 0;) {
        Change *change = &g_array_index(outcome->changes, Change, i);
        MetricId id = metric_find(change->metric);
        if (metric_is_observed(id) &&
            (id == METRIC_time_us || (id != METRIC_calls && !change->has_own_limit)))
            g_array_remove_index(outcome->changes, i);
        else if (is_accusation(change) && may_be_cleared(change) &&
                 (is_cleared_by_gain(id) ? timing_shows_gain(timing) : clears))
            change->verdict = VERDICT_CLEARED;
    }
    /* Where nothing was counted, the time is shown whatever it says. */
    bool is_counted = outcome->after->counts.instruction != NO_NUMBER;
    if ((timing->finding == CLOCK_UNSURE && is_counted) ||
        strcmp(timing->phase, outcome->after->phase) != 0)
        return;
    static const Verdict verdicts[] = {[CLOCK_UNSURE] = VERDICT_NOISE,
                                       [CLOCK_SLOWER] = VERDICT_REGRESSION,
                                       [CLOCK_FASTER] = VERDICT_HELPED};
    Change change = {metrics[METRIC_time_us].name, timing_microseconds(timing, SIDE_BEFORE),
                     timing_microseconds(timing, SIDE_AFTER), verdicts[timing->finding],
                     .is_significant = true};
    if (change.verdict == VERDICT_REGRESSION && comparer->pair.setup.is_other)
        change.verdict = VERDICT_SETUP;
    g_array_append_val(outcome->changes, change);
}

/* A stack with none of the user's code, such as an interpreter's, ends in a system library. */
static bool is_of_system(const Cause *cause)
{
    return g_str_has_prefix(cause->object, "/usr/") || g_str_has_prefix(cause->object, "/lib");
}

/* Gives them in microseconds, if the first explains enough of the change. */
static GArray *keep_if_enough(GArray *found, double per_us, int64_t change_us, double least_share)
{
    g_autoptr(GArray) causes = found;
    GArray *kept = causes_new();
    /* Valgrind slows the holder of a lock, so the waits for that are longer than they really are.
     */
    double rise = 0;
    for (size_t i = 0; i < causes->len; i++)
        rise += (double)g_array_index(causes, Cause, i).after -
                (double)g_array_index(causes, Cause, i).before;
    per_us = fmax(per_us, rise / (double)MAX(change_us, 1));
    for (size_t i = 0; i < causes->len; i++) {
        Cause cause = cause_copy(&g_array_index(causes, Cause, i));
        cause.before = llround((double)cause.before / per_us);
        cause.after = llround((double)cause.after / per_us);
        cause.share = number_share(cause.after - cause.before, change_us);
        g_array_append_val(kept, cause);
    }
    const Cause *first = (const Cause *)kept->data;
    if (kept->len > 0 && (!(first->share >= 100 * least_share) || is_of_system(first)))
        g_array_set_size(kept, 0);
    return kept;
}

GArray *clock_find_causes(const Comparer *comparer, const Outcome *outcome, CauseQuery of_counts)
{
    const Timing *timing = outcome->timing;
    int64_t change_us = of_counts.change;
    if (timing && timing->event) {
        CauseQuery query = {{timing->profiles[SIDE_BEFORE], timing->profiles[SIDE_AFTER]},
                            timing->event,
                            llround((double)change_us * timing->event_per_us),
                            of_counts.phase};
        GArray *causes = keep_if_enough(causes_find(comparer->rules->profiles, query),
                                        timing->event_per_us, change_us, LEAST_MEASURED_SHARE);
        if (causes->len > 0)
            return causes;
        g_array_unref(causes);
    }
    if (!timing || timing_is_of_waiting(timing))
        return causes_new();
    of_counts.metric = metrics[METRIC_predicted_cycles].name;
    of_counts.change = llround((double)change_us * CYCLES_PER_US);
    return keep_if_enough(causes_find(comparer->rules->profiles, of_counts), CYCLES_PER_US,
                          change_us, LEAST_PREDICTED_SHARE);
}

/* Without the lowest and the highest eighth. */
static Spread find_inner_spread(const Results *runs, MetricId id)
{
    g_autofree int64_t *values = g_new(int64_t, runs->len);
    size_t count = 0;
    for (size_t i = 0; i < runs->len; i++) {
        values[count] = ((const Result *)runs->pdata[i])->counts.values[id];
        count += values[count] != NO_NUMBER;
    }
    number_median(values, count);
    return spread_of(values + count / 8, count - count / 8 * 2);
}

bool clock_tells_apart(const Results *before, const Results *after, MetricId id)
{
    double gap = 1 + 1 / (double)MIN(before->len, after->len);
    Spread old = find_inner_spread(before, id);
    Spread new = find_inner_spread(after, id);
    return (double)new.low > gap *(double)old.high || (double)old.low > gap *(double)new.high;
}
