/* The entry points of Python's allocator for small objects. It hands larger ones on to malloc. */
#pragma once

#include "engine/core/core.h"

void python_allocators_init(void);

/* Most objects are made by inlined code, or taken from a list. Each starts with one reference. */
void python_allocators_note_count_of_one(Addr address);
