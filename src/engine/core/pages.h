/* Zeroed memory that costs nothing until it is touched, and is never freed. */
#pragma once

#include "engine/core/basics.h"

void *pages_allocate(size_t size);

/* In huge pages where the kernel has them, as one fault then does the work of 512. */
void *pages_allocate_large(size_t size);

/* For an array that fills from its start. Only what follows the first 2 MiB is in huge pages. */
void *pages_allocate_growing(size_t size);

/*
 * Gives back memory whose content is not needed, and asks for huge pages there. It stays as it is
 * if the program has lowered its limit on address space.
 */
void pages_renew_as_large(void *start, size_t size);

/* For a table that is touched all over. Small ones share a huge page. */
void *pages_allocate_dense(size_t size);

/* The room for translated code, which other tables follow. It is less under a ulimit -v. */
size_t pages_room_for_code(void);

/* A number of entries, lowered as much as that room is. */
size_t pages_scale_limit(size_t limit);

/* Ends the process, at a limit of the engine's tables. */
_Noreturn void pages_fail(const char *message);
