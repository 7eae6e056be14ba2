/*
 * Finds the hosts and labels that alternate in one history with different counts, and so are
 * separate series. A host or label that never comes back, or whose counts agree, is none.
 */
#pragma once

#include "model/rows/result.h"

/* A setup, host or label that is away for more batches has been replaced. */
enum { LONGEST_ABSENCE = 10 };

typedef struct {
    const char *host, *label;
    int64_t value;
    size_t series; /* to be filled in; they are numbered from 0 */
} SeriesMember;

/* `members` are one benchmark's batches, oldest first. Returns the number of series. */
size_t series_assign(SeriesMember *members, size_t count);
