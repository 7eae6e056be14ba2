/* Runs a process tree to its end, and passes on what it writes as it comes. */
#pragma once

#include "base/file.h"
#include "run/process/interrupt.h"
#include "supervisor/protocol.h"

typedef struct {
    char *const *words; /* the first is a path */
    char *const *environment;
    const char *folder;   /* NULL for the current one */
    const char *input;    /* a path */
    const char *scratch;  /* a folder to remove at the very end, or NULL */
    int open_files;       /* its limit, with those of the stack and core files fixed too; or 0 for
                             benchcli's own */
    char *const *guarded; /* the paths for the supervisor's guard, or NULL */
    GuardFlags guard_flags;
    const char *time_log; /* to which the supervisor sends the times of threads, or NULL */
} ProcessSpec;

typedef enum { STREAM_OUTPUT, STREAM_ERRORS, STREAM_LOG } Stream;

typedef struct {
    /* Returns false to have the tree killed. */
    bool (*receive)(Stream stream, Slice bytes, void *context);
    void *context;
    Descriptor log;     /* does not block; -1 for none */
    int64_t timeout_us; /* 0 for none */
    bool lets_log_fill; /* for a log of many small writes, each of which would wake benchcli */
    const Interrupt *interrupt;
    const int64_t *waited_us; /* time that does not count towards the timeout; may be NULL */
} ProcessWatch;

typedef enum { STOP_NONE, STOP_TIMEOUT, STOP_INTERRUPT, STOP_RECEIVER } StopReason;

typedef struct {
    ProcessEnd end;
    StopReason stop;
} ProcessOutcome;

/* Fails only if benchcli itself cannot do its part. */
bool process_run(const ProcessSpec *spec, const ProcessWatch *watch, ProcessOutcome *outcome,
                 GError **error);

/* "exited with status 2" or "was killed by SIGSEGV". */
char *process_describe_status(int wait_status);

int64_t count_usable_processors(void);
