/*
 * Keeps a benchmark out of the work tree, under a tool that cannot lead it to the checkout. The
 * kernel asks before each system call that takes a path. In a native run it also stops each thread
 * as that ends, so that its times can be read.
 */
#pragma once

#include "supervisor/protocol.h"

/*
 * For this thread and what it starts. `paths` are the work tree, the checkout and the shared ones,
 * and end in NULL. Sets errno on failure.
 */
bool guard_start(const char *const *paths, GuardFlags flags);

/* Fills in the first path that was refused, or "". */
void guard_report(char refused[REDIRECTION_PATH_SIZE]);
