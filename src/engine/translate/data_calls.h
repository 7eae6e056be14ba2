/* What translated code must call for --data, to tell it of the program's blocks. */
#pragma once

#include "engine/profile/follower.h"
#include "engine/translate/sums.h"

/* For a block that starts an allocator, or else NULL. */
IRDirty *data_calls_at_start(void);

/* NULL if the exit needs none. */
const StackCheck *data_calls_at_exit(Transfer transfer);

/* To follow a statement, or NULL. */
IRDirty *data_calls_after(const IRSB *in, const Sum *sums, const IRStmt *statement);
