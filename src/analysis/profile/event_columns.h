/*
 * Resolves --event into table columns. It may name a raw event, an event that the profile defines
 * by a formula, or a metric.
 */
#pragma once

#include "base/error.h"
#include "model/profile/profile.h"
#include "model/table/table.h"

typedef struct {
    const char *name; /* borrowed */
    Formula formula;
} EventColumn;

/* `error` may be NULL. */
bool event_column_find(const Profile *profile, const char *name, EventColumn *event_column,
                       GError **error);

/*
 * A column for each of `names`. With no names: the first event, and the other headline events or
 * counts.
 */
GArray *event_columns_choose(const Profile *profile, char *const *names, GError **error);

/* The columns of a table for programs: every raw event, and then the other `names`. */
GArray *event_columns_of_table(const Profile *profile, char *const *names);
void event_columns_add_headings(const GArray *event_columns, Table *table);
void event_columns_add_cells(const GArray *event_columns, const int64_t *costs, Table *table);

static inline int64_t event_column_cost(const EventColumn *event_column, const int64_t *costs)
{
    return formula_apply(&event_column->formula, costs);
}
