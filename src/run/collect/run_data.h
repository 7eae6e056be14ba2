/*
 * What one run yields, whichever tool measured it: counts, counters, warnings and the first error.
 */
#pragma once

#include "model/profile/profile.h"
#include "model/rows/counters.h"
#include "run/collect/unloaded_time.h"

typedef struct {
    Counts counts;
    Counters *counters;
    Profile *profile; /* of the whole tree, if one is wanted */
    int64_t processes;
    int64_t threads; /* the first, and all that were started; NO_NUMBER if the tool cannot tell */
    int64_t thread_sleeps;
    Counts overhead; /* of interpreters; all 0 if there is none that the tool knows */
    int64_t clock_readings;
    bool works_between_readings, has_effects; /* as in EngineClockUse */
    bool took_random_bytes;
    uint64_t php_start_files; /* a hash of those from which the benchmark's PHP started, or 0 */
    bool has_connected;       /* to a socket, so it may talk to a server */
    bool reaches_work_tree;   /* from a checkout, to which the engine led it back */
    GHashTable *used_paths;   /* that may be of the checkout's files, as the engine saw them */
    bool had_compiled_files;  /* that benchcli made for Python */
    char *compiled_module;    /* the first that Python had to compile within the run, or NULL */
    int64_t waited_us;        /* for benchcli, which is not the benchmark's own time */
    ObservedTimes times;      /* of a native run */
    bool has_several_threads; /* in a native run, over all its processes */
    int crash_signal;         /* with which some process of the tree crashed, or 0 */
    int unknown_opcode;       /* the first byte of an instruction that valgrind cannot run, or -1 */
    bool has_started;         /* the tool got as far as running the program */
    bool sees_marks;          /* the tool could see the marks of some program of the tree */
    bool must_stop; /* the marks are in disorder or past a limit, so going on is of no use */
    char *error;    /* the first reason why the numbers cannot be trusted, or NULL */
    GPtrArray *warnings;
    GPtrArray *remarks; /* the first things that valgrind said, other than counts */
} RunData;

RunData *run_data_new(void);
void run_data_free(RunData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunData, run_data_free)

void run_data_fail(RunData *data, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Keeps the first few that differ. */
void run_data_warn(RunData *data, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds to a counter of the whole run. Fails the run past a limit. */
bool run_data_count(RunData *data, const char *name, int64_t amount);
