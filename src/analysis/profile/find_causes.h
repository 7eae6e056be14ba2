/* Finds the few functions that account for a change in one metric. */
#pragma once

#include "analysis/profile/match_functions.h"
#include "model/cause.h"
#include "model/table.h"

/* Pairs two kept profiles, by their names in the rows. The pairing is valid until the next call. */
typedef struct {
    const Pairing *(*load)(const char *before, const char *after, void *context);
    bool (*has_before)(const char *before, void *context);
    void *context;
} ProfileSource;

typedef struct {
    const char *profiles[SIDE_COUNT];
    const char *metric;
    int64_t change;
    bool is_phase;
} CauseQuery;

/*
 * An array of Cause, which is empty unless both profiles can be had and hold the metric. A profile
 * covers a whole run, so a phase has causes only if its change is about that of the run.
 */
GArray *causes_find(const ProfileSource *source, CauseQuery query);

/* Adds an indented row for each to a table that starts with a name and the change columns. */
void causes_add_to_view(const GArray *causes, Table *table);
