/* Finds lines that threads use in turn, each at its own bytes, while one of them writes. */
#pragma once

#include "engine/core/core.h"

void false_sharing_init(void);

/* When this thread has stopped, and another is about to run. */
void false_sharing_end_turn(ThreadId thread);
