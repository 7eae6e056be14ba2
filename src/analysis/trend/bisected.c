#include "analysis/trend/bisected.h"

#include "analysis/results/limits.h"
#include "analysis/trend/split_by_setup.h"

static const Track *find_same_track(const Timeline *timeline, const Track *wanted)
{
    for (size_t i = 0; i < timeline->tracks->len; i++) {
        const Track *track = timeline->tracks->pdata[i];
        if (strcmp(track->benchmark, wanted->benchmark) == 0 &&
            strcmp(track->phase, wanted->phase) == 0)
            return track;
    }
    return NULL;
}

/* The two histories may differ in level, so only the size of the rise is carried over. */
static bool explains_rise(const TrendChange *change, int64_t before, int64_t after)
{
    Limit limit = change->series->limit;
    return before != NO_NUMBER && after != NO_NUMBER && limit_is_passed(limit, before, after) &&
           !limit_is_passed(limit,
                            number_add_saturating(change->before, number_difference(before, after)),
                            change->after);
}

void regression_find_culprit(Regression *regression, const Story *story)
{
    Origin origin = story_origin(story, regression);
    const Track *track = story->bisected && origin.kind == ORIGIN_SEVERAL_COMMITS
                             ? find_same_track(story->bisected, regression->track)
                             : NULL;
    const Series *series =
        track ? track_find_series(track, regression->change->series->metric) : NULL;
    for (size_t i = 1; series && i < track->points->len; i++) {
        const BatchPoint *parent = track_point(track, i - 1);
        const BatchPoint *commit = track_point(track, i);
        size_t from_start = story_count_commits(story, origin.last_good, commit->revision);
        if (from_start > 0 && from_start <= origin.commit_count &&
            story_count_commits(story, parent->revision, commit->revision) == 1 &&
            !point_has_new_setup(parent, commit) &&
            explains_rise(regression->change, series_value(series, i - 1),
                          series_value(series, i))) {
            regression->culprit = commit->revision;
            regression->culprit_parent = parent->revision;
            return;
        }
    }
}
