/*
 * Inclusive costs: what each entry costs together with all that it calls, with no recursion counted
 * twice.
 */
#pragma once

#include "analysis/profile/grouping.h"

typedef struct {
    CostMap calls;  /* between entries; a sum that overflows is held at the largest number */
    size_t width;   /* the number of events */
    int64_t *costs; /* a row for each entry */
    bool *is_bound; /* the entry lies in a cycle, and the profile gives only an upper bound */
} Inclusive;

/* The profile needs PROFILE_CALLS. */
void inclusive_init(Inclusive *inclusive, const Grouping *grouping);
void inclusive_clear(Inclusive *inclusive);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inclusive, inclusive_clear)

static inline int64_t *inclusive_row(const Inclusive *inclusive, uint32_t entry)
{
    return inclusive->costs + entry * inclusive->width;
}

/* Lowers each of `costs` that is above its `bound`. */
void costs_cap(int64_t *costs, const int64_t *bound, size_t width);
