/* The counts that valgrind left for one process: its summary, checked against its profile. */
#pragma once

#include "model/profile.h"
#include "parse/summary.h"

typedef struct {
    Summary summary;
    Profile *profile;
    Counts counts;
    bool is_whole; /* the summary has ended, and agrees with the profile */
    char *trouble; /* why it never will be whole, or NULL */
} Snapshot;

/* Reads and removes the profile at `path`, which valgrind writes before the summary's first row. */
Snapshot *snapshot_new(const char *path, ProfileDetail detail);
void snapshot_free(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)

/* Takes the next line of the process's log. */
void snapshot_read(Snapshot *snapshot, LogLine line);
