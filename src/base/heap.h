/* Advice to the C library's heap. */
#pragma once

#include <stddef.h>

/* For a job that is about to fill tables of many megabytes: huge pages spare it most page faults.
 */
void heap_expect_growth(void);

/* The same for one block. */
void heap_expect_filling(void *block, size_t size);
