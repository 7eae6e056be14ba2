/*
 * Puts real paths into the files in which a benchmark has saved fixed ones, such as a build's
 * settings, since a fixed path means nothing after the run.
 */
#pragma once

#include "run/collect/run_data.h"

typedef struct SavedPaths SavedPaths;

SavedPaths *saved_paths_new(const char *tree);

/* Notes a file that the process has open. `descriptor` is its number, as text. */
void saved_paths_add(SavedPaths *saved, int64_t pid, Slice descriptor);

/* Notes a new session file of PHP, whose id the next run would make up again. */
void saved_paths_add_session(SavedPaths *saved, int64_t pid, Slice descriptor);

/* Removes those. Mends the files that still exist, and warns of those that cannot be mended. */
void saved_paths_restore(SavedPaths *saved, RunData *data);

void saved_paths_free(SavedPaths *saved);
