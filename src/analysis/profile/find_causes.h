/* Finds the few functions of the user's code, and their lines, that account for a change in one
 * metric. */
#pragma once

#include "analysis/profile/line_map.h"
#include "model/rows/cause.h"
#include "model/table/table.h"

/* Aligns two kept profiles, by their names in the rows. The map is valid until the next call. */
typedef struct {
    const LineMap *(*load)(const char *before, const char *after, void *context);
    bool (*has_before)(const char *before, void *context);
    void *context;
} ProfileSource;

typedef struct {
    const char *profiles[SIDE_COUNT];
    const char *metric;
    int64_t change;
    const char *phase;
} CauseQuery;

/*
 * An array of Cause, which is empty unless both profiles can be had and hold the metric. Where they
 * have no phases, a phase has causes only if its change is about that of the run.
 */
GArray *causes_find(const ProfileSource *source, CauseQuery query);

/* An array of FunctionChange with the largest changes either way, or NULL where there are no
 * causes. */
GArray *causes_find_functions(const ProfileSource *source, CauseQuery query);

/* Adds an indented row for each to a table that starts with a name and the change columns. */
void causes_add_to_view(const GArray *causes, Table *table);
