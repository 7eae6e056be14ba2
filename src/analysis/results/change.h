/* The change of one count, and the line that a brief view gives it. */
#pragma once

#include "model/rows/timeline.h"
#include "model/rows/verdict.h"
#include "model/table/report.h"

typedef struct {
    const char *metric;
    int64_t before, after; /* medians */
    Verdict verdict;
    bool is_significant; /* see gate_is_significant; with no limit, a change of over 1% */
    bool is_minor;       /* a count that has no limit, and is part of others that do */
    bool has_own_limit;  /* from the user, which holds as written */
    GArray *causes;      /* of Cause, for a regression; or NULL */
} Change;

Change change_of_trend(const TrendChange *change);

/* True if `change` should stand for their benchmark rather than `other`. */
bool change_tells_more(const Change *change, const Change *other);

/* For sorting: by verdict, and then by percentage. */
int change_compare_worst_first(const void *left, const void *right);

/* Adds columns from `metric` to `cause` to a table, and a change's cells to its row. */
void change_add_brief_columns(Table *table);
void change_add_brief_cells(Table *table, const Change *change, const char *note);
