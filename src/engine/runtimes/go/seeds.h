/* Fixes the seeds of Go's maps, and leaves its other random numbers as they are. */
#pragma once

#include "engine/core/core.h"

void go_seeds_init(void);

/* Only in a Go program. */
void go_seeds_start(void);

void go_seeds_after_system_call(const SystemCall *call);
