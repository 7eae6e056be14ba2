/* Tells benchcli if the program computes in long double, of whose 80 bits valgrind keeps 64. */
#pragma once

#include "engine/core/core.h"

/* Adds a check to `out` if `value` is such a computation. */
void long_double_instrument(IRSB *out, const IRExpr *value);
