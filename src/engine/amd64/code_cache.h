/*
 * Holds the translated code, in place of valgrind's own table, whose bookkeeping takes longer than
 * a short program runs. An exit to a known address is linked when it is first taken.
 */
#pragma once

#include "engine/core/core.h"

/* The code of recent targets of indirect jumps and returns. Translated code looks here first. */
typedef struct {
    Addr guest, host;
} JumpTarget;

enum { JUMP_TARGET_COUNT = 1 << 15, JUMP_FACTOR = 0x61c88647 };

extern JumpTarget jump_table[JUMP_TARGET_COUNT];

void code_cache_init(void);

bool code_cache_is_full(void);

/* To be called once all translations are discarded. */
void code_cache_forget(void);

/* For trampolines.S. Each returns the code to go on with, or 0 to leave that to valgrind. */
Addr code_cache_link(uint32_t exit_number, Addr *instruction_pointer);
Addr code_cache_find_indirect(Addr target);
