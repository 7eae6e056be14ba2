/*
 * Decides which batches' profiles `prune` keeps: those that may yet be needed to explain a change.
 */
#pragma once

#include "model/rows/timeline.h"

/* The timeline must have its changes, and outlive the list. */
GHashTable *retention_list(const Timeline *timeline, size_t latest_count);

/* Also true for a row with a label, and for one that was appended after the timeline was read. */
bool retention_needs(GHashTable *list, const Result *row);
