#include "base/heap.h"

#include <glib.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, ROOM = 30 << 20 };

/* The advice covers whole pages, as realloc cannot move a mapping that it has split. */
void heap_expect_filling(void *block, size_t size)
{
    size_t skipped = (uintptr_t)block % (size_t)getpagesize();
    if (size >= 2 * (size_t)HUGE_PAGE)
        madvise((char *)block - skipped, skipped + size, MADV_HUGEPAGE);
}

/* The block stays in the heap once it is freed, and later ones are cut from it. */
void heap_expect_growth(void)
{
    mallopt(M_MMAP_THRESHOLD, ROOM + HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * ROOM);
    g_autofree char *block = g_malloc(ROOM);
    madvise(block + HUGE_PAGE - (uintptr_t)block % HUGE_PAGE, ROOM - HUGE_PAGE, MADV_HUGEPAGE);
}
