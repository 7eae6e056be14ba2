/* Which nights' profiles may yet be needed to name the cause of a change. */
#pragma once

#include "model/timeline.h"

/* The timeline must have its shifts, and outlive the list. */
GHashTable *retention_list(const Timeline *timeline, size_t latest_count);

/* Also true for a row that was appended after the timeline was read. */
bool retention_needs(GHashTable *list, const Result *row);
