/* What a report leads with: the regressions of a timeline, by commit, and whether they still stand.
 */
#pragma once

#include "model/timeline.h"

#include <math.h>

/* It stands for all of one benchmark's counts and phases that rose in one batch. */
typedef struct {
    const Track *track;
    const TrendChange *change;
    const BatchPoint *fixed_at; /* NULL while it stands */
    bool is_partly_fixed;
} Regression;

/* How far a series' latest value is from earlier ones, in percent; NAN where that is not known. */
typedef struct {
    double since_last, since_month, since_best;
} Standing;

#define NO_STANDING ((Standing){(double)NAN, (double)NAN, (double)NAN})

enum { MONTH_BATCHES = 30 };

typedef struct {
    const Timeline *timeline;
    GHashTable *commit_places; /* as from commits_number_line, or NULL */
    char *headline;
    /* For each commit, an array of Regression, largest first. */
    GPtrArray *standing; /* those of the latest batch, and then the largest first */
    GPtrArray *fixed;    /* latest first */
    GHashTable *worst;   /* from a benchmark to its largest Regression that stands */
} Story;

void story_free(Story *story);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Story, story_free)

Standing series_standing(const Track *track, const Series *series);

double regression_percent(const Regression *regression);

static inline const Regression *regression_at(const GArray *commit, size_t index)
{
    return &g_array_index(commit, Regression, index);
}

/* How many commits came between a change's two sides, of which any may be its cause. 0 if that is
 * not known. */
size_t story_count_commits(const Story *story, const Regression *regression);

/* True if the other benchmarks have long run without it. */
bool track_is_retired(const Timeline *timeline, const Track *track);
