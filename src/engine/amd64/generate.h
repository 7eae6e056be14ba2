/*
 * Makes a block's machine code. Valgrind compiles the program's own instructions, and the engine
 * watches each instruction come out. It replaces the stores that stand for Checks, and the exits,
 * with code that simulates hits and branches in place. Misses are handled at the block's end.
 */
#pragma once

#include "engine/amd64/emit.h"

/* Ends the process if valgrind's compiler is not as the engine expects. */
void generate_init(void);

/* Has valgrind translate a block. */
HostCode generate_block(VexTranslateArgs *job, VexTranslateResult *result);
