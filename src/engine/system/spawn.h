/*
 * Lets posix_spawn fail. Its child shares the parent's memory, and leaves the error of an exec on
 * the parent's stack. Valgrind gives the child a copy, so this brings the last frames back.
 */
#pragma once

#include "engine/core/core.h"

void spawn_before_system_call(const SystemCall *call);
void spawn_after_system_call(const SystemCall *call);
void spawn_end_process(void);
