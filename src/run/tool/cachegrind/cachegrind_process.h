/* The counts that valgrind left for one process: its summary, checked against its profile. */
#pragma once

#include "model/profile/profile.h"
#include "parse/summary.h"

typedef struct {
    Summary summary;
    Profile *profile;
    Counts counts;
    bool is_whole; /* the summary has ended, and agrees with the profile */
    char *error;   /* why it never will be whole, or NULL */
} ProcessCounts;

/* Reads and removes the profile at `path`, which valgrind writes before the summary's first row. */
ProcessCounts *process_counts_new(const char *path, ProfileDetail detail);
void process_counts_free(ProcessCounts *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProcessCounts, process_counts_free)

/* Takes the next line of the process's log. */
void process_counts_read(ProcessCounts *snapshot, LogLine line);
