/* Tells from the end of a block how it changes the stack of calls, for a profile. */
#pragma once

#include "engine/sim/stretch.h"
#include "engine/translate/sums.h"

/* `start` is the address of the block. */
Transfer transfers_find(const IRSB *in, const Sum *sums, Addr start);

/* Whether the block ends by going to the address that this register then points to. */
bool transfers_go_through(const IRSB *in, const Sum *sums, int guest_offset);

/* Whether the block ends in one. */
bool transfers_is_call(const IRSB *in);
