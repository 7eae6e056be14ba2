/* What valgrind's core writes to its log, under any tool. */
#pragma once

#include "parse/summary.h"
#include "run/collect/run_data.h"

#define KILLED_PROCESS_ERROR                                                                       \
    "one of its processes left no counts, as happens after SIGKILL; end children with SIGTERM"

/* Notes a crash, a refusal or an unusual remark in `data`, and returns the kind of the line. */
Notice valgrind_notice_read(LogLine line, RunData *data);
