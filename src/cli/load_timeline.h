/* What `trend`, `report` and `prune` share: reading a history, and finding its changes. */
#pragma once

#include "analysis/trend/trend.h"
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

/*
 * Finds the changes, and their causes in the profiles kept with the history at `path`. Unless it
 * `explains_all`, only the changes in trend's view get causes. Prints why a profile was not used.
 */
void timeline_analyse(Timeline *timeline, const char *path, TrendWindow window, bool explains_all);
