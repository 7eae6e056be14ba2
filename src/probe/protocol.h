/*
 * What the probe, inside a benchmark, tells benchcli. Each message is one line of the log:
 * "**PID** ", the prefix, a verb, a reading if the verb takes one, and the verb's words.
 *
 * Under valgrind, a READING is the id of a short-lived copy of the process, whose summary stands
 * earlier in the log and holds the counts so far, or -1 if no copy could be made.
 *
 * In a native run every verb up to `mark` takes one, and it is five numbers: the
 * parent's id, the clock and the CPU time in microseconds, and in KiB the peak memory since the
 * last reading and that of the largest child so far.
 */
#pragma once

#define PROBE_PREFIX "benchcli: "

#define PROBE_LOADED "loaded"           /* [STAGE]: this program has the probe */
#define PROBE_FORKING "forking"         /* FORK-ID: a child will inherit the phases now open */
#define PROBE_FORKED "forked"           /* READING PARENT FORK-ID: what a new child inherited */
#define PROBE_EXEC "exec"               /* READING: what exec is about to drop */
#define PROBE_EXEC_FAILED "exec-failed" /* so it was not dropped */
#define PROBE_EXIT "exit"               /* READING: only in a native run */
#define PROBE_STAGE "stage"             /* READING STAGE: PHP has moved on */
#define PROBE_MARK "mark"               /* READING THREAD MARK: a phase begins or ends */
#define PROBE_NOTE "note"               /* MARK: any other mark */

/*
 * In a native run, also from the supervisor: a thread's id, and the first two numbers of its
 * schedstat. They are the nanoseconds for which it has run, and has been queued for a processor. A
 * negative id stands for the time that the supervisor has held the benchmark up.
 */
#define PROBE_THREAD "thread"

/* Only from the supervisor: the microseconds that have just passed, and how many threads could run.
 */
#define PROBE_RUNNABLE "runnable"

#define STAGE_STARTUP "startup"
#define STAGE_SCRIPT "script"
#define STAGE_SHUTDOWN "shutdown"
#define STAGE_END "end" /* only between the requests of a native run: the last one is over */

/*
 * A stage begins only after the one before it, and the first again with each later request. So the
 * request that PHP shuts down after preloading is part of start-up.
 */
typedef enum { PHP_STAGE_STARTUP, PHP_STAGE_SCRIPT, PHP_STAGE_SHUTDOWN, PHP_STAGE_COUNT } PhpStage;

#define PHP_STAGE_NAMES STAGE_STARTUP, STAGE_SCRIPT, STAGE_SHUTDOWN

/* Returns whether `next` has begun. */
static inline _Bool php_stage_advance(PhpStage *current, PhpStage next)
{
    if ((*current + 1) % PHP_STAGE_COUNT != next)
        return 0;
    *current = next;
    return 1;
}

/* A MARK is what follows this in a path that the benchmark checks. */
#define MARK_PREFIX "/dev/null/benchcli/"

/* Longer than any valid mark, and short enough for a message to be written in one piece. */
enum { MARK_SIZE = 280 };

/* The soft limit that a benchmark starts with. */
enum { USUAL_OPEN_FILES = 1024 };

#define PROBE_SEED_VARIABLE "BENCHCLI_SEED"
#define PROBE_LOG_VARIABLE "BENCHCLI_LOG" /* where a native run's messages go */

#define PROBE_READINGS_VARIABLE "BENCHCLI_READINGS" /* a file with one uint64_t */

/* One of the words below, the iterations, and the benchmark's place among those that run. */
#define PROBE_JOB_LIBRARY "benchcli-frameworks.so"
#define PROBE_JOB_VARIABLE "BENCHCLI_JOB"
#define JOB_CATCH2 "catch2"
#define JOB_CRITERION "criterion"

/* What a native run is to send, as any of the words below. */
#define PROBE_WANTS_VARIABLE "BENCHCLI_WANTS"
#define WANTS_COUNTERS "counters"
#define WANTS_MARKS "marks"
#define WANTS_PEAKS "peaks"
#define WANTS_STAGES "stages"
#define WANTS_REQUESTS "requests" /* the first stage of each, and STAGE_END */
#define WANTS_TIMER "timer"       /* a framework's, as a phase of this name */
