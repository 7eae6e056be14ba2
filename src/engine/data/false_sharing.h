/* Finds lines that threads use in turn, each at its own bytes, while one of them writes. */
#pragma once

#include "engine/core/core.h"

void false_sharing_init(void);

void false_sharing_start_thread(ThreadId thread);
void false_sharing_end_thread(ThreadId thread);

/* When this thread has had a time slice, or has stopped for another. */
void false_sharing_end_turn(ThreadId thread);
