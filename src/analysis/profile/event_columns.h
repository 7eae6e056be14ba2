/* What --event names: a raw event, an event that the file defines by a formula, or a metric. */
#pragma once

#include "base/error.h"
#include "model/profile.h"
#include "model/table.h"

typedef struct {
    const char *name; /* borrowed */
    Formula formula;
} Quantity;

/* `error` may be NULL. */
bool quantity_find(const Profile *profile, const char *name, Quantity *quantity, GError **error);

/* Each of `names`. With none, the first event, and then other events or counts worth a look. */
GArray *quantities_choose(const Profile *profile, char *const *names, GError **error);

/* The columns of a table for programs: every raw event, and then the other `names`. */
GArray *quantities_of_table(const Profile *profile, char *const *names);
void quantities_add_columns(const GArray *quantities, Table *table);
void quantities_add_cells(const GArray *quantities, const int64_t *costs, Table *table);

static inline int64_t quantity_of(const Quantity *quantity, const int64_t *costs)
{
    return formula_apply(&quantity->formula, costs);
}

typedef struct {
    int64_t cost;
    uint32_t row;
} Ranked;

/* Keeps the `limit` dearest, dearest first, and of equal ones the earlier row. */
void ranking_cut(GArray *ranking, size_t limit);
