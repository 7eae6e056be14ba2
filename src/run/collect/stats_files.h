/* For --counters-from: statistics files that a benchmark writes. */
#pragma once

#include "run/collect/run_data.h"

typedef struct StatsFiles StatsFiles;

/* Notes how the files stand before a run. Until this is freed, other runs that use them wait. */
StatsFiles *stats_files_watch(char *const *paths);
void stats_files_free(StatsFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StatsFiles, stats_files_free)

/* A file that the run did not write anew fails the run. */
void stats_files_read(const StatsFiles *files, RunData *data);
