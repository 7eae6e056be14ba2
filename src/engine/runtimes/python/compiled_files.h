/*
 * Gives Python's import a fresh compiled file for each module, so that a stale one does
 * not change the counts. benchcli compiles it, outside the measurement and the user's folders.
 * Everything but the import sees __pycache__ as it is.
 */
#pragma once

#include "engine/core/core.h"

/* `code` is a segment of the file that has the interpreter. */
void compiled_files_note_python(const NSegment *code);

/* Before any system call. Returns the path of a file for it to open instead, or NULL. */
const char *compiled_files_find_substitute(const SystemCall *call);
