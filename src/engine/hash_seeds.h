/*
 * Tells the seeds of hash tables from other random bytes, by who asks for them. Only these are
 * fixed by default, since a program makes no id or key from them.
 */
#pragma once

#include "engine/hooks.h"
#include "engine/symbols.h"

/* For each piece of code that is mapped. */
void hash_seeds_note_code(const NSegment *segment, const Symbols *symbols);

/* To be called before the first instruction of a Go program. */
void hash_seeds_start_go(void);

/* Whether the getrandom that the thread has just made is for such a seed. */
bool hash_seeds_are_wanted(ThreadId thread, size_t size, UWord flags);

/* The hook that this function needs, or NULL. */
Hook *hash_seeds_find_hook(Function function);

/* The name of the file that has called libc for the thread's system call, or "". */
const char *hash_seeds_find_caller(ThreadId thread);
