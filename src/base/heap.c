#include "base/heap.h"

#include <glib.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, ROOM = 30 << 20 };

/* The block stays in the heap once it is freed, and later ones are cut from it. */
void heap_expect_growth(void)
{
    mallopt(M_MMAP_THRESHOLD, ROOM + HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * ROOM);
    g_autofree char *block = g_malloc(ROOM);
    madvise(block + HUGE_PAGE - (uintptr_t)block % HUGE_PAGE, ROOM - HUGE_PAGE, MADV_HUGEPAGE);
}
