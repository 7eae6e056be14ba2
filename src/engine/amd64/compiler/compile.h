/* The engine's own compiler, for the blocks that it knows. nodes.h says how it works. */
#pragma once

#include "engine/core/core.h"

/* Adds the block's code after its time check. If that fails, the code must be thrown away. */
bool compile_block(const IRSB *in);
