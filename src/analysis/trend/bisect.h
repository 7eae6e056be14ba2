/* Which commits of a range to measure, where the first commit is good and the last is bad. */
#pragma once

#include "model/rows/cause.h"

#include <stdbool.h>

typedef enum { FINDING_NONE, FINDING_GOOD, FINDING_BAD, FINDING_UNUSABLE } Finding;

typedef struct {
    size_t good, bad;
} BisectRange;

/* The last good commit so far, and the first bad one after it. */
BisectRange bisect_range(const Finding *findings, size_t count);

/* The commit inside the range to measure next, or 0 if all have been tried. */
size_t bisect_next(const Finding *findings, BisectRange range);

/* What one count did from a measured commit to the next such. */
typedef struct {
    BisectRange range;
    int64_t change;
    const GArray *functions; /* of FunctionChange, or NULL */
    bool is_regression, is_significant, is_accepted;
    bool is_narrowed; /* so it has no commit left to try */

    /* These are filled in. */
    int64_t left; /* of its rise, at the last commit */
    bool matters;
} Stretch;

/*
 * A stretch matters if it is a regression, and what is left of it is a twentieth of the rise that
 * no commit accepts. `rise` is that of the whole range.
 */
void stretches_weigh(Stretch *stretches, size_t count, int64_t rise);
