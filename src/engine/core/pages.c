#include "engine/core/pages.h"

#include "engine/core/core.h"

enum { LARGE_PAGE_SIZE = 2 << 20, MOST_CODE = 512 << 20, SHARE_OF_LIMIT = 16 };

/* Linux's MADV_HUGEPAGE and RLIMIT_AS. */
enum { MADVISE_HUGE_PAGES = 14, ADDRESS_SPACE_LIMIT = 9 };

void *pages_allocate(size_t size)
{
    SysRes pages = VG_(am_mmap_anon_float_valgrind)(size);
    tl_assert2(!sr_isError(pages), "out of memory for %zu bytes", size);
    return (void *)sr_Res(pages);
}

size_t pages_room_for_code(void)
{
    struct vki_rlimit limit = {~0UL, ~0UL};
    VG_(getrlimit)(ADDRESS_SPACE_LIMIT, &limit);
    return MAX(MIN(limit.rlim_cur / SHARE_OF_LIMIT, MOST_CODE), LARGE_PAGE_SIZE);
}

size_t pages_scale_limit(size_t limit)
{
    return limit * pages_room_for_code() / MOST_CODE;
}

static void prefer_large(void *start, size_t size)
{
    SYSTEM_CALL(__NR_madvise, (Addr)start, size, MADVISE_HUGE_PAGES);
}

void pages_renew_as_large(void *start, size_t size)
{
    SYSTEM_CALL(__NR_mmap, (Addr)start, size, VKI_PROT_READ | VKI_PROT_WRITE,
                VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS | VKI_MAP_FIXED, (UWord)-1);
    prefer_large(start, size);
}

void *pages_allocate_growing(size_t size)
{
    uint8_t *start = pages_allocate(size);
    if (size > LARGE_PAGE_SIZE)
        prefer_large(start + LARGE_PAGE_SIZE, size - LARGE_PAGE_SIZE);
    return start;
}

void *pages_allocate_large(size_t size)
{
    size = VG_ROUNDUP(size, LARGE_PAGE_SIZE);
    void *start = (void *)VG_ROUNDUP((Addr)pages_allocate(size + LARGE_PAGE_SIZE), LARGE_PAGE_SIZE);
    prefer_large(start, size);
    return start;
}

void *pages_allocate_dense(size_t size)
{
    static uint8_t *next;
    static size_t room;
    size = VG_PGROUNDUP(size);
    if (size > room) {
        room = VG_ROUNDUP(size, LARGE_PAGE_SIZE);
        next = pages_allocate_large(room);
    }
    room -= size;
    next += size;
    return next - size;
}

void pages_fail(const char *message)
{
    VG_(fmsg)("%s\n", message);
    VG_(exit)(1);
}
