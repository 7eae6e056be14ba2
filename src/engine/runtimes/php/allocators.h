/* The entry points of PHP's own allocator. */
#pragma once

void php_allocators_init(void);
