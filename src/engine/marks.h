/*
 * Notices the file checks and getenv calls with which a benchmark marks phases and counts things.
 */
#pragma once

#include "engine/core.h"

/* Whether a system call is of a kind that can be a mark. */
bool marks_is_file_check(UInt number, const UWord *arguments);

/* After any system call. */
void marks_check_system_call(ThreadId thread, UInt number, const UWord *arguments, SysRes result);

/* A Hook. */
void marks_check_variable(GuestState *guest);
