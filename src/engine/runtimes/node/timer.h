/* What a framework's timer needs on Node, so that it counts code that V8 has settled on. */
#pragma once

#include "engine/core/core.h"

/*
 * Outside benchcli, V8 optimises in another thread, so that work is not counted. If the first is
 * true, the second must follow.
 */
bool node_timer_start_optimising(void);
void node_timer_end_optimising(void);

/*
 * A benchmark warms up for a number of instructions, since time would not repeat. It opens a
 * file, which exists once they have passed since its first try.
 */
const char *node_timer_find_substitute(const SystemCall *call);
