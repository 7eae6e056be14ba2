#include "engine/core/readable_pages.h"

#include "engine/core/text.h"

/* Each is the last address of its page, so that zeros stand for none. */
static Addr readable_pages[512];

static bool is_in_readable_page(Addr address)
{
    Addr last = address | (VKI_PAGE_SIZE - 1);
    Addr *known = &readable_pages[address / VKI_PAGE_SIZE % COUNT_OF(readable_pages)];
    if (*known != last && is_readable(address, 1))
        *known = last;
    return *known == last;
}

bool readable_pages_hold(Addr address, size_t size)
{
    return is_in_readable_page(address) && is_in_readable_page(address + size - 1);
}

bool readable_pages_after_system_call(const SystemCall *call)
{
    bool may_unmap = call->number == __NR_munmap || call->number == __NR_mremap ||
                     call->number == __NR_brk || call->number == __NR_mprotect ||
                     (call->number == __NR_mmap && (call->arguments[3] & VKI_MAP_FIXED));
    if (may_unmap)
        zero_bytes(readable_pages, sizeof readable_pages);
    return may_unmap;
}
