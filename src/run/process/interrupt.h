/*
 * A request to stop every run, from Ctrl-C, SIGTERM, SIGHUP or an error. It leaves time to tidy up.
 */
#pragma once

#include "base/file.h"

#include <stdatomic.h>

typedef struct {
    Descriptor event; /* becomes readable at a request, and stays so */
    atomic_bool is_requested;
    atomic_int signal; /* the one that arrived, or 0 */
} Interrupt;

#define INTERRUPT_INIT                                                                             \
    {                                                                                              \
        .event = -1                                                                                \
    }

/*
 * Call this before each set of runs. It catches the signals from now on, and withdraws an earlier
 * request unless a signal made it. One Interrupt at a time can catch them.
 */
bool interrupt_watch(Interrupt *interrupt, GError **error);

/* Gives the signals back their former handling. Keeps `signal`. */
void interrupt_clear(Interrupt *interrupt);

/* Stops the runs as a signal would. May be called from any thread. */
void interrupt_request(Interrupt *interrupt);
