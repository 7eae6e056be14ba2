/*
 * On x86-64, valgrind's arithmetic always rounds to the nearest. Once a program has chosen another
 * mode, its code is translated again, with that mode set around each operation.
 */
#pragma once

#include "engine/core/core.h"

/* Whether that has happened. */
bool rounding_is_followed(void);

/* A side exit that must follow this one for that, or NULL. It may add to `out`. */
IRStmt *rounding_exit_after(IRSB *out, const IRStmt *exit);

/* If this statement of `in` needs the mode, adds it to `out` with that, and returns true. */
bool rounding_add_statement(IRSB *out, const IRSB *in, Int index);
