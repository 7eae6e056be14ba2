/* The search for the first bad commit of a range, whose first commit is good and whose last is bad.
 */
#pragma once

#include <stddef.h>

typedef enum { FINDING_NONE, FINDING_GOOD, FINDING_BAD, FINDING_UNUSABLE } Finding;

/* The first bad commit so far, and the last good one before it. */
typedef struct {
    size_t good, bad;
} BisectRange;

BisectRange bisect_range(const Finding *findings, size_t count);

/* The commit to measure next, or 0 if the search has ended. */
size_t bisect_next(const Finding *findings, size_t count);
