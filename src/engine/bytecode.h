/*
 * Gives Python's import a fresh compiled file for each module, so that a stale one does
 * not change the counts. benchcli compiles it, outside the measurement and the user's folders.
 * Everything but the import sees __pycache__ as it is.
 */
#pragma once

#include "engine/core.h"

/* `code` is a segment of the file that has the interpreter. */
void bytecode_note_python(const NSegment *code);

/* Before any system call. Returns the path of a file for it to open instead, or NULL. */
const char *bytecode_before_system_call(UInt number, const UWord *arguments);
