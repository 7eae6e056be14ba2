/*
 * Makes Python find a fresh compiled file for each module that it imports, whatever is in
 * __pycache__. benchcli compiles the file, outside the measurement and outside the user's folders.
 */
#pragma once

#include "engine/core.h"

void bytecode_init(void);

/* Before any system call. Returns the path of a file for it to open instead, or NULL. */
const char *bytecode_before_system_call(UInt number, const UWord *arguments);

void bytecode_after_system_call(ThreadId thread, UInt number, const UWord *arguments,
                                SysRes result);
