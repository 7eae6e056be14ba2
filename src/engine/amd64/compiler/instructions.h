/* The machine code of each node but a check or an exit. RAX, RCX and RDX are free within one. */
#pragma once

#include "engine/amd64/compiler/nodes.h"

void instructions_emit(Value value);

/* Makes the node's comparison, and returns what the flags then say if it holds. */
Condition instructions_compare(const Node *node);

/* Does nothing unless the value is a constant that fits an instruction. */
bool instructions_try_to_write_constant(Value value, Memory place, size_t size);
