/*
 * Makes a high limit on threads cost nothing. Valgrind clears a record of several kilobytes for
 * each possible thread, at the start and after each fork, so it is told only of those that are
 * needed.
 */
#pragma once

#include "engine/core/core.h"

/* The size for a table by ThreadId. VG_N_THREADS is only that of the ids in use so far. */
extern size_t thread_limit;

void thread_limit_init(void);
void thread_limit_before_system_call(const SystemCall *call);
