/*
 * Follows valgrind's log while a process tree runs, and counts each instruction once: a forked
 * child's inherited counts are taken off, and the counts that an exec drops are put back.
 */
#pragma once

#include "run/tool/tool.h"

/* The reader of a ToolDriver. */
void *cachegrind_log_new(const ToolRun *run);
void cachegrind_log_feed(void *context, Slice log);
void cachegrind_log_finish(void *context, const ProcessEnd *end);
void cachegrind_log_free(void *context);
