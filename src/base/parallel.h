/* Spreads independent work over the processors. */
#pragma once

#include <glib.h>

/* Returns when all are done. No thread outlives the call, so the caller may fork afterwards. */
void parallel_for_each(const GPtrArray *items, GFunc work, void *context);
