/* The entry points of Python's allocator for small objects. It hands larger ones on to malloc. */
#pragma once

#include "engine/core/core.h"

void python_allocators_init(void);

/*
 * Most blocks are made by inlined code, which takes one from its pool's list of free ones. An
 * object may also be used again, and then starts anew with one reference.
 */
void python_allocators_note_new_block(Addr address);
