/* One event's change by line of the user's code, each line with the library calls that it makes. */
#pragma once

#include "analysis/profile/event_stacks.h"
#include "analysis/profile/line_map.h"

#define NO_PAIR UINT32_MAX

typedef struct {
    uint32_t pair; /* its function */
    SharedLine place;
    int64_t costs[SIDE_COUNT];
    uint32_t
        callee; /* the pair under it that has most of its change, or NO_PAIR for the line itself */
} LineChange;

typedef struct {
    const char *event;
    const char *phase; /* "" for all; otherwise both profiles must have it */

    /* An unedited function counts in a call that an edit has changed, or makes more often. */
    bool blames_callers;
} LineQuery;

/* An array of LineChange with every line that has a cost. Fails unless both profiles have the
 * event. */
GArray *line_changes_find(const LineMap *map, LineQuery query, GError **error);

static inline int64_t line_change_size(const LineChange *change)
{
    return number_add_saturating(change->costs[SIDE_AFTER], -change->costs[SIDE_BEFORE]);
}
