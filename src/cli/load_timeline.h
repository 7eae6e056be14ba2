/* What `trend`, `report` and `prune` share: reading a history into a timeline. */
#pragma once

#include "analysis/trend/trend.h"
#include "cli/gate.h"

typedef struct {
    const char *path;
    const char *const *metrics; /* to keep besides the gated ones; ends in NULL */
    ResultSink *onlooker;       /* also sees each row; may be NULL */
    void *context;
} HistoryRequest;

/* The timeline has at least one batch, and no shifts yet. */
Timeline *history_load(const HistoryRequest *request, const Gate *gate, GError **error);

#define WHOLE_HISTORY ((TrendWindow){NO_NUMBER, NO_NUMBER})
