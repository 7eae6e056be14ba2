/* The entry points of Python's allocator for small objects. It hands larger ones on to malloc. */
#pragma once

void python_allocators_init(void);
