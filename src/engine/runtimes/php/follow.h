/*
 * Follows the PHP interpreter from outside, and keeps the running context at the script's function
 * and line. PHP has the running frame in a global variable, and between two opcodes the next one
 * and its frame in two registers. Translated code compares these with what was last seen.
 */
#pragma once

#include "engine/profile/follower.h"
#include "engine/runtimes/php/functions.h"

extern const StackFollower php_follower;

/* The JIT's code is in memory that processes share. */
void php_follow_note_shared(Addr start, size_t size);

/* These may be called whether or not PHP is followed. The last two are hooks. */
void php_follow_start_script(void);
void php_follow_set_stage(PhpPseudoFunction stage);
void php_follow_compile(GuestState *guest);
void php_follow_collect(GuestState *guest);
