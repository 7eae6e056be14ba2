/* Follows the engine's messages while a process tree runs, and adds up its counts and phases. */
#pragma once

#include "run/tool/tool.h"

/* The reader of a ToolDriver. */
void *engine_log_new(const ToolRun *run);
void engine_log_feed(void *context, Slice log);
void engine_log_finish(void *context, const ProcessEnd *end);
void engine_log_free(void *context);
