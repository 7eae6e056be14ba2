#include "analysis/results/moved_collections.h"

#include "analysis/profile/collections.h"
#include "analysis/results/sample.h"
#include "base/text.h"
#include "model/rows/setup.h"

#define NOTE "earlier work left it more to collect"

enum { SAME_PERCENT = 1, WHOLE_RUN_PERCENT = 3, TIME_ALLOWANCE = 3 };

static bool is_part_of_run(const Result *row)
{
    return setup_has(row->setup, SETUP_ITERATIONS) ||
           (*row->phase && strcmp(row->phase, PHASE_OF_SCRIPT) != 0);
}

/* How much more the later side spends on collections. */
static bool find_rise(const Comparer *comparer, const Result *row, Counts *rise)
{
    const char *paths[SIDE_COUNT];
    for (Side side = 0; side < SIDE_COUNT; side++) {
        const Results *whole = comparer_find_sample(comparer, side, row->benchmark, "");
        if (!whole || !*(paths[side] = sample_first(whole)->profile))
            return false;
    }
    const ProfileSource *source = comparer->rules->profiles;
    const LineMap *map =
        source ? source->load(paths[SIDE_BEFORE], paths[SIDE_AFTER], source->context) : NULL;
    Counts before;
    if (!map || !collections_find(map, SIDE_BEFORE, row->phase, &before) ||
        !collections_find(map, SIDE_AFTER, row->phase, rise))
        return false;
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        rise->values[id] = rise->values[id] != NO_NUMBER && before.values[id] != NO_NUMBER
                               ? MAX(rise->values[id] - before.values[id], 0)
                               : 0;
    return true;
}

/* Garbage that is no longer freed at once shows as a fall in the other work. */
static bool is_moved(const Result *row, const GatePair *pair, const Counts *rise)
{
    int64_t other_change = pair->after.instruction - rise->instruction - pair->before.instruction;
    int64_t percent = pair->before.instruction / 100;
    return rise->instruction > 0 && rise->calls <= 1 &&
           (is_part_of_run(row) || rise->instruction <= percent * WHOLE_RUN_PERCENT) &&
           ABS(other_change) <= percent * SAME_PERCENT;
}

static Verdict judge_without(const Comparer *comparer, const Outcome *outcome, const Change *change,
                             const Counts *rise)
{
    GatePair pair = comparer->pair;
    MetricId id = metric_find(change->metric);
    if (id == METRIC_time_us)
        return number_share(change->after - change->before, change->before) >
                       TIME_ALLOWANCE *
                           number_share(rise->predicted_cycles, pair.before.predicted_cycles)
                   ? VERDICT_REGRESSION
                   : VERDICT_NOISE;
    if (id == METRIC_COUNT || id == METRIC_calls || gate_is_beyond_cycles(id))
        return VERDICT_REGRESSION;
    for (MetricId other = 0; other < METRIC_COUNT; other++)
        pair.after.values[other] -= pair.after.values[other] != NO_NUMBER ? rise->values[other] : 0;
    Limit limit = limits_find(comparer->rules->limits, outcome->after->benchmark, change->metric);
    return gate_judge(&pair, id, limit, change->before, pair.after.values[id]);
}

void moved_collections_excuse(const Comparer *comparer, Outcome *outcome)
{
    Counts rise;
    if (!outcome_has_rise(outcome, VERDICT_REGRESSION) ||
        !find_rise(comparer, outcome->after, &rise) ||
        !is_moved(outcome->after, &comparer->pair, &rise))
        return;
    for (size_t i = 0; i < outcome->changes->len; i++) {
        Change *change = &g_array_index(outcome->changes, Change, i);
        if (change->verdict == VERDICT_REGRESSION && !change->has_own_limit &&
            judge_without(comparer, outcome, change, &rise) != VERDICT_REGRESSION)
            change->verdict = VERDICT_NOISE;
    }
    text_replace(&outcome->notes,
                 g_strconcat(outcome->notes, *outcome->notes ? "; " : "", NOTE, NULL));
}
