/*
 * Makes a block's machine code. Valgrind compiles the program's own instructions, and the engine
 * watches each instruction come out. It replaces the stores that stand for Checks, and the exits,
 * with code that simulates hits and branches in place. Misses are handled at the block's end.
 */
#pragma once

#include "engine/block.h"
#include "engine/x86.h"

typedef struct {
    Code code; /* position-independent; each Stretch's cells are still to be filled in */
    size_t stretch_count;
    Stretch stretches[2 * BLOCK_ITEM_LIMIT];
} Generated;

/* Ends the process if valgrind's compiler is not as the engine expects. */
void generate_init(void);

/* Has valgrind translate the block. The result holds until the next call. */
const Generated *generate_block(VexTranslateArgs *job, VexTranslateResult *result);

/* Fills in the address of a stretch's cells. */
void generate_link(uint8_t *code, const Stretch *stretch, const uint64_t *cells);
