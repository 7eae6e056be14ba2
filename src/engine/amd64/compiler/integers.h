/* Nodes for valgrind's operations on integers. Each is simplified as it is made. */
#pragma once

#include "engine/amd64/compiler/nodes.h"

/* A value with its halves, if those are known. One of 128 bits has only those. */
typedef struct {
    Value whole, low, high;
} Halves;

/* `right` is NO_VALUE for an operation with one operand. The result is all NO_VALUE if the
 * operation is unknown. */
Halves integers_operate(IROp operation, Halves left, Value right);

/* Puts the low `size` bytes of `part` into a copy of `whole`. */
Value integers_replace_low_bytes(Value whole, Value part, uint8_t size);

/* A node of this kind with the comparison that says whether a value of one bit is set. */
Node integers_condition(NodeKind kind, Value truth);

/* A value of one bit as 0 or 1, and any other as it is. */
Value integers_as_number(Value value);

/* For an access of this kind. */
Node integers_address(NodeKind kind, Value address);
