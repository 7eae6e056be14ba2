/*
 * Carries signals over an exec, where valgrind would drop those that are pending. They stay blocked
 * until the next program starts, so one that ends the process also finds an engine to report that.
 */
#pragma once

#include "engine/core/core.h"

void signals_before_exec(ThreadId thread);
void signals_after_failed_exec(ThreadId thread);

/* To be called before the program's first instruction. */
void signals_start_program(ThreadId thread);
