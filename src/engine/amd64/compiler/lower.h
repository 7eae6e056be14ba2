/* Turns a block of valgrind's intermediate code into nodes. */
#pragma once

#include "engine/core/core.h"

/* False if it has something that is left to valgrind's compiler, such as x87 code or a helper. */
bool lower_block(const IRSB *in);
