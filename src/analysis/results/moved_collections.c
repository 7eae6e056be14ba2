#include "analysis/results/moved_collections.h"

#include "analysis/profile/collections.h"

enum { SAME_PERCENT = 1, WHOLE_RUN_PERCENT = 3, TIME_ALLOWANCE = 3 };

/* Garbage that is no longer freed at once shows as a fall in the other work. */
bool moved_collections_find(const ProfileSource *source, const char *const paths[SIDE_COUNT],
                            const GatePair *pair, const char *phase, Counts *rise)
{
    bool may_be = source && *paths[SIDE_BEFORE] && *paths[SIDE_AFTER] &&
                  pair->before.instruction != NO_NUMBER && pair->after.instruction != NO_NUMBER;
    const LineMap *map =
        may_be ? source->load(paths[SIDE_BEFORE], paths[SIDE_AFTER], source->context) : NULL;
    Counts before;
    phase = pair->is_own_work ? "" : phase;
    if (!map || !collections_find(map, SIDE_BEFORE, phase, &before) ||
        !collections_find(map, SIDE_AFTER, phase, rise))
        return false;
    for (MetricId id = 0; id < METRIC_COUNT; id++)
        rise->values[id] = rise->values[id] != NO_NUMBER && before.values[id] != NO_NUMBER
                               ? MAX(rise->values[id] - before.values[id], 0)
                               : 0;
    int64_t other_change = pair->after.instruction - rise->instruction - pair->before.instruction;
    int64_t percent = pair->before.instruction / 100;
    return rise->instruction > 0 && rise->calls <= 1 &&
           (pair->is_part_of_run || rise->instruction <= percent * WHOLE_RUN_PERCENT) &&
           ABS(other_change) <= percent * SAME_PERCENT;
}

bool moved_collections_explain(const GatePair *pair, const Counts *rise, MetricId id, Limit limit,
                               int64_t before, int64_t after)
{
    if (!limit.is_default)
        return false;
    if (id == METRIC_time_us)
        return number_share(after - before, before) <=
               TIME_ALLOWANCE * number_share(rise->predicted_cycles, pair->before.predicted_cycles);
    if (id == METRIC_COUNT || id == METRIC_calls || gate_is_beyond_cycles(id))
        return false;
    GatePair without = *pair;
    for (MetricId other = 0; other < METRIC_COUNT; other++)
        without.after.values[other] -=
            without.after.values[other] != NO_NUMBER ? rise->values[other] : 0;
    return gate_judge(&without, id, limit, before, after - rise->values[id]) != VERDICT_REGRESSION;
}
