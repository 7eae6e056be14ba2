/* Ctrl-C, SIGTERM and SIGHUP ask every run to stop, and leave benchcli time to tidy up. */
#pragma once

#include "base/file.h"

bool interrupt_install(GError **error);

/* Stops the runs as a signal would. */
void interrupt_request(void);

/* Becomes readable at the first request, and stays so. */
Descriptor interrupt_descriptor(void);

bool interrupt_is_requested(void);

/* The signal that arrived, or 0. */
int interrupt_signal(void);
