/*
 * Notices the file checks and getenv calls with which a benchmark marks phases and counts things.
 */
#pragma once

#include "engine/core/core.h"

void marks_init(void);

/* Whether it is of a kind that can be a mark. */
bool marks_is_file_check(const SystemCall *call);

/* Returns true if the call was a mark. */
bool marks_after_system_call(const SystemCall *call);
