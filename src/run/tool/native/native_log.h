/* Follows the probe's messages in a native run, and gives each phase its time and memory. */
#pragma once

#include "run/tool/tool.h"

/* The reader of a ToolDriver. */
void *native_log_new(const ToolRun *run);
void native_log_feed(void *context, Slice log);
void native_log_finish(void *context, const ProcessEnd *end);
void native_log_free(void *context);
