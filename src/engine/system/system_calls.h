/*
 * Counts system calls, and their time. A call whose number of repeats depends on timing is left
 * out, and so is one that needs the kernel only under valgrind.
 */
#pragma once

#include "engine/core/core.h"

/* The kernel's time to load a program and to end it. */
void system_calls_start_program(ThreadId thread);

void system_calls_before(const SystemCall *call);

/* Not for a mark. */
void system_calls_after(const SystemCall *call);
