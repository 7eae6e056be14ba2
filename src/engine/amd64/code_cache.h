/*
 * Holds the translated code, in place of valgrind's own table, whose bookkeeping takes longer than
 * a short program runs. An exit to a known address is linked when it is first taken: its jump is
 * changed to go straight to the target's code.
 */
#pragma once

#include "engine/core/core.h"

/*
 * A block starts by checking whether the time slice is over, which a forward jump skips. Then it
 * fetches its first line, which a forward jump within that line skips too.
 */
typedef enum { ENTER_AT_START, ENTER_AFTER_TIME_CHECK, ENTER_AFTER_FIRST_FETCH } Entrance;

enum { TIME_CHECK_SIZE = 9 };

/* The code of recent targets of indirect jumps and returns. Translated code looks here first. */
enum { JUMP_BITS = 15, JUMP_FACTOR = 0x61c88647 };

typedef struct {
    Addr guest[1 << JUMP_BITS];
    Addr host[1 << JUMP_BITS];
} JumpTable;

extern JumpTable jump_table;

/* Follows the call that an exit makes until it is linked. */
typedef struct __attribute__((packed)) {
    Addr target;
    uint16_t distance; /* back from here to the end of the exit's jump */
    uint8_t entrance;  /* an Entrance */
} LinkRequest;

void code_cache_init(void);

bool code_cache_is_full(void);

/* To be called once all translations are discarded. */
void code_cache_forget(void);

/* Tells where the first fetch ends in the translation that valgrind is about to add. */
void code_cache_announce(uint8_t after_first_fetch);

/* For trampolines.S. Each returns the code to go on with, or 0 to leave that to valgrind. */
Addr code_cache_link(LinkRequest *request);
Addr code_cache_find_indirect(Addr target);
