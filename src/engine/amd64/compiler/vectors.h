/* Nodes for valgrind's operations on vectors and floats, as instructions of AVX2. */
#pragma once

#include "engine/amd64/compiler/nodes.h"

/* NO_VALUE if the operation is unknown. The operands that it lacks are NO_VALUE. */
Value vectors_operate(IROp operation, IRType result, const Value operands[4]);

/* Each bit of `bytes` stands for a byte of 0 or 255. */
Value vectors_constant(uint32_t bytes, uint8_t size);

/* Puts an integer or a float of 4 or 8 bytes into a copy of a vector of 16. */
Value vectors_replace_lane(Value vector, Value part, uint8_t size, size_t lane);

Value vectors_join(Value high, Value low);
