/* Adds the statements that write the trace to a block. These are for the Backend. */
#pragma once

#include "engine/translate/backend.h"

void tracing_start_block(IRSB *out);
void tracing_add_hook(IRSB *out, IRDirty *call);
void tracing_add_access(IRSB *out, const Access *access);
void tracing_add_exit(IRSB *out, const Exit *exit, IRStmt *side_exit);
