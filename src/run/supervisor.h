/*
 * A small process between benchcli and a benchmark. Every orphan of the benchmark's tree falls to
 * it, so it knows when the whole tree has ended, and can end it even if benchcli is killed.
 */
#pragma once

#include "base/file.h"

#include <stdint.h>

typedef struct {
    char *const *words; /* the first is a path */
    char *const *environment;
    const char *folder;  /* NULL for the current one */
    const char *input;   /* a path */
    const char *scratch; /* a folder to remove at the very end, or NULL */
    bool fixes_limits;
} ProcessSpec;

typedef struct {
    int wait_status;
    bool had_survivors; /* processes outlived the first, and were killed */
    bool had_children;
    int64_t started_us; /* on the monotonic clock */
    int64_t wall_us, cpu_us, peak_rss_kb;
} ProcessEnd;

/*
 * Runs in a forked child. `streams` are the benchmark's stdin, stdout and stderr, then a socket. A
 * byte on the socket, or its end, kills the tree. The ProcessEnd is sent back once the tree is
 * gone.
 */
_Noreturn void supervisor_run(const ProcessSpec *spec, const Descriptor streams[4]);
