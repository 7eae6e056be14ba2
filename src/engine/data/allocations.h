/* Follows each call of an allocator to its return, and so learns of the program's blocks. */
#pragma once

#include "engine/core/allocators.h"
#include "engine/core/guest.h"

/* A return that leaves the stack pointer above this ends the running thread's allocation. */
extern Addr allocations_stack_limit;

void allocations_init(void);
void allocations_switch_to(ThreadId thread);

/* At the first instruction of an allocator, and after such a return. */
void allocations_start(SizeRule rule);
void allocations_end(void);

/* For a block that was made without a call. */
void allocations_add(Addr start, size_t size);
