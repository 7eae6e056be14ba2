#include "analysis/trend/latest_level.h"

#include <math.h>

enum { NOISY_SPAN = 3 };

/* Counted from the run's last point, and no further than its first. */
static size_t point_from_end(const SetupRun *run, size_t back)
{
    return g_array_index(run, size_t, run->len - 1 - MIN(back, run->len - 1));
}

/* The lowest value of a noisy series is luck, so there a level must hold for some batches. */
static int64_t find_best(const Track *track, const Series *series, const SetupRun *run)
{
    bool is_observed = metric_is_observed(metric_find(series->metric));
    int64_t best = series_value(series, point_from_end(run, 0));
    for (size_t back = 1; back < run->len; back++) {
        bool is_noisy =
            is_observed || track_point(track, point_from_end(run, back))->repeating == REPEATING_NO;
        int64_t level = NO_NUMBER;
        for (size_t i = 0; i < (is_noisy ? NOISY_SPAN : 1); i++)
            level = MAX(level, series_value(series, point_from_end(run, back + i)));
        best = MIN(best, level);
    }
    return best;
}

static double percent_since(int64_t before, int64_t latest)
{
    return before == 0 && latest != 0 ? copysign(HUGE_VAL, (double)latest)
                                      : number_percent_change(before, latest);
}

LatestLevel series_find_latest_level(const Track *track, const Series *series,
                                     const GPtrArray *runs)
{
    LatestLevel level = {NO_NUMBER, (double)NAN, (double)NAN, (double)NAN};
    const SetupRun *run = NULL;
    for (size_t i = 0; i < runs->len; i++)
        if (!run || point_from_end(runs->pdata[i], 0) > point_from_end(run, 0))
            run = runs->pdata[i];
    if (!run || track_point(track, track->points->len - 1)->status != STATUS_OK)
        return level;
    level.latest = series_value(series, point_from_end(run, 0));
    level.since_best = percent_since(find_best(track, series, run), level.latest);
    if (run->len > 1) {
        level.since_last =
            percent_since(series_value(series, point_from_end(run, 1)), level.latest);
        level.since_month =
            percent_since(series_value(series, point_from_end(run, MONTH_BATCHES)), level.latest);
    }
    return level;
}
