/*
 * The supervisor is a small process between benchcli and a benchmark. Every orphan of the
 * benchmark's tree falls to it, so it knows when the whole tree has ended, and can end it even if
 * benchcli is killed.
 *
 * It is a program of its own because the kernel counts the memory of the process that calls exec
 * towards the new program's peak.
 *
 * It starts in a session of its own with all signals blocked, and with the benchmark's stdin,
 * stdout and stderr.
 */
#pragma once

#include "paths/redirection.h"

#include <stdint.h>

/* Its arguments. All before the last may be empty. */
enum {
    SUPERVISOR_FOLDER = 1, /* to run in */
    SUPERVISOR_SCRATCH,    /* a folder to remove at the very end */
    SUPERVISOR_OPEN_FILES,
    SUPERVISOR_LOG,         /* of a native run, for the times of its threads */
    SUPERVISOR_GUARD_FLAGS, /* a sum of GuardFlags */
    SUPERVISOR_GUARD,       /* the paths for guard_start if any, "", and the benchmark's words */
};

typedef enum {
    GUARD_TRUSTS_READS = 1,   /* it checks only the calls that change files */
    GUARD_SENDS_MARKS = 2,    /* those that reach the kernel, since no probe has taken them */
    GUARD_SAMPLES_THREADS = 4 /* the supervisor sends PROBE_RUNNABLE */
} GuardFlags;

/* Stands before each of the benchmark's variables, so that none acts on the supervisor. */
#define SUPERVISOR_SHIELD "."

/*
 * A socket. A byte on it, or its end, kills the tree. Once the tree is gone, a ProcessEnd comes
 * back.
 */
enum { SUPERVISOR_CONTROL = 3 };

typedef struct {
    int pid; /* of the first process */
    int wait_status;
    bool had_survivors; /* processes outlived the first, and were killed */
    bool had_children;
    int64_t started_us; /* on the monotonic clock */
    int64_t wall_us, cpu_us, peak_rss_kb;
    int guard_error;                     /* the errno with which the guard did not start, or 0 */
    char refused[REDIRECTION_PATH_SIZE]; /* the first path that the guard refused, or "" */
} ProcessEnd;
