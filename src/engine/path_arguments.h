/*
 * Knows which arguments of system calls are paths, and gives the kernel real ones for fixed ones.
 * That covers valgrind's own calls too, as when it loads the program.
 */
#pragma once

#include "engine/core.h"

void path_arguments_init(void);

/* The index of the first path of a call that takes one. */
size_t path_arguments_first(UInt number);

/* The path that the call opens, with the flags in the next argument; or 0. */
Addr path_arguments_opened(UInt number, const UWord *arguments);

/* The path at which the call may make a file, or 0. */
Addr path_arguments_created(UInt number, const UWord *arguments);

/* True for any kind of stat that does not follow a link. */
bool path_arguments_is_lstat(UInt number, const UWord *arguments);

/* Before any system call. `substitute` is a real path to open in place of the program's, or NULL.
 */
void path_arguments_prepare(ThreadId thread, UInt number, const UWord *arguments,
                            const char *substitute);

SysRes system_call_unchanged(UWord number, const UWord arguments[6]);
