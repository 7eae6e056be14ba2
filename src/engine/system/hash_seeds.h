/*
 * Tells the seeds of hash tables from other random bytes, by who asks for them. Only these are
 * fixed by default, since a program makes no id or key from them. Runtimes add their own.
 */
#pragma once

#include "engine/core/core.h"

void hash_seeds_init(void);

/* Whether the getrandom that the thread has just made is for such a seed. */
bool hash_seeds_are_wanted(ThreadId thread, size_t size, UWord flags);

/* The name of the file that has called libc for the thread's system call, or "". */
const char *hash_seeds_find_caller(ThreadId thread);

/* To be called once nothing more will ask for the caller of this one. */
void hash_seeds_after_system_call(const SystemCall *call);
