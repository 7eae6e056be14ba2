#include "model/story.h"

#include "base/timestamp.h"

#include <math.h>

enum { RETIRED_DAYS = 7, RETIRED_BATCHES = 2 };

void story_free(Story *story)
{
    if (!story)
        return;
    g_free(story->headline);
    g_ptr_array_unref(story->standing);
    g_ptr_array_unref(story->fixed);
    g_hash_table_unref(story->worst);
    g_free(story);
}

/* Levels and not single values, as the lowest of a noisy series is luck. Another setup moves the
 * best level too. */
static double find_best_level(const Track *track, const Series *series)
{
    double best = HUGE_VAL;
    for (size_t i = 0; i < track->changes->len; i++) {
        const TrendChange *change = track_change(track, i);
        if (change->series != series)
            continue;
        best = fmin(best, (double)change->before);
        if (change->verdict == VERDICT_SETUP && change->before > 0)
            best *= (double)change->after / (double)change->before;
        best = fmin(best, (double)change->after);
    }
    return best;
}

Standing series_standing(const Track *track, const Series *series)
{
    size_t last = series->values->len - 1;
    int64_t latest = series_value(series, last);
    Standing standing = {series_last_change(series), (double)NAN, (double)NAN};
    for (size_t point = last, steps = 0;
         latest != NO_NUMBER && steps < MONTH_BATCHES && point-- > 0;) {
        if (series_value(series, point) == NO_NUMBER)
            continue;
        standing.since_month = number_percent_change(series_value(series, point), latest);
        steps++;
    }
    double best = fmin(find_best_level(track, series), (double)latest);
    if (latest != NO_NUMBER && best > 0)
        standing.since_best = 100 * ((double)latest / best - 1);
    return standing;
}

double regression_percent(const Regression *regression)
{
    double percent = number_percent_change(regression->change->before, regression->change->after);
    return isnan(percent) ? HUGE_VAL : percent;
}

size_t story_count_commits(const Story *story, const Regression *regression)
{
    if (!story->commit_places)
        return 0;
    size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(
        story->commit_places, track_point(regression->track, regression->change->start)->revision));
    size_t after = GPOINTER_TO_SIZE(g_hash_table_lookup(
        story->commit_places, change_end(regression->track, regression->change)->revision));
    return after > 0 && before > after ? before - after : 0;
}

bool track_is_retired(const Timeline *timeline, const Track *track)
{
    size_t count = timeline->batches->len;
    const BatchPoint *last = track_point(track, track->points->len - 1);
    return count > RETIRED_BATCHES &&
           batch_order_compare(last->order, timeline_batch(timeline, count - RETIRED_BATCHES)) <
               0 &&
           point_date(last) < batch_order_date(timeline_batch(timeline, count - 1)) -
                                  RETIRED_DAYS * SECONDS_PER_DAY;
}
