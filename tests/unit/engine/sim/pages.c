/* Stands in for the engine's memory, with blocks whose bounds the sanitizers know. */
#include "engine/core/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The engine never frees them, and this keeps them from counting as leaks. */
static void *volatile blocks[256];
static size_t block_count;

void *pages_allocate_dense(size_t size)
{
    void *block = NULL;
    if (block_count == COUNT_OF(blocks) || posix_memalign(&block, 64, size) != 0)
        abort();
    return blocks[block_count++] = memset(block, 0, size);
}

void *pages_allocate(size_t size)
{
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (block == MAP_FAILED)
        abort();
    return block;
}

void pages_fail(const char *message UNUSED)
{
    abort();
}
