/*
 * Supplies the program's random bytes: getrandom, /dev/urandom, AT_RANDOM, and the processor's
 * instructions. Each process has a stream of its own, found from its place in the tree.
 */
#pragma once

#include "engine/core.h"

void random_init(void);

/* Tells benchcli, once, that the counts may depend on the seed. */
void random_note_use(void);

void random_before_system_call(UInt number, const UWord *arguments);
void random_after_system_call(UInt number, const UWord *arguments, SysRes result);

uint32_t random_draw_number(void);
