/* Valgrind gives an ended thread's id to another. These numbers are never used again. */
#pragma once

#include "engine/core/core.h"

void thread_numbers_init(void);

/* They count from 1, in the order in which they are asked for. */
uint64_t thread_numbers_find(ThreadId thread);

void thread_numbers_end(ThreadId thread);
