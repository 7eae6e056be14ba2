/*
 * Lets the first thread's stack grow as far as the program's limit. Valgrind fixes its size at the
 * start, at no more than 16 MB, and forgets the limit at an exec.
 */
#pragma once

#include "engine/core/core.h"

void stack_limit_init(void);
void stack_limit_after_system_call(const SystemCall *call);
void stack_limit_before_exec(void);

/* How far a thread's stack can grow. */
size_t stack_limit_of(ThreadId thread);
