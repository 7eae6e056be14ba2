/* What `trend`, `report` and `prune` share: reading a history, and finding its changes. */
#pragma once

#include "analysis/trend/standing.h"
#include "cli/gate.h"

typedef struct {
    const char *path;
    const char *const *metrics; /* to keep besides those with a limit; ends in NULL */
    ResultSink *extra_sink;     /* also gets each row; may be NULL */
    void *context;
} TimelineRequest;

/* The timeline has no changes yet. */
Timeline *timeline_read(const TimelineRequest *request, const Gate *gate, GError **error);

/* The same, but it refuses a history with no rows, or with none that a given limit is for. */
Timeline *timeline_load(const TimelineRequest *request, const Gate *gate, GError **error);

/* What `bisect -o` has saved. All may be NULL. */
typedef struct {
    const Timeline *timeline;
    const Results *timed; /* as from clock_steps_collect */
    GHashTable *commit_places;
} Bisected;

/*
 * Finds the changes and judges them, with the profiles that are kept with the history at `path`.
 * `most` is as for trend_find_causes. Prints why a profile was not used.
 */
void timeline_analyse(Timeline *timeline, const Gate *gate, const char *path, TrendWindow window,
                      size_t most, Bisected bisected);
