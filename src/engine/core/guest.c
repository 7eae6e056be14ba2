#include "engine/core/guest.h"

GuestState *running_guest;

Addr *guest_argument(GuestState *guest, size_t index)
{
    if (index < COUNT_OF(guest_arguments))
        return guest_register(guest, guest_arguments[index]);
    Addr *on_stack = (Addr *)(*guest_register(guest, GUEST_SP) + GUEST_CALL_PUSHES);
    return on_stack + (index - COUNT_OF(guest_arguments));
}

enum { STATE_SIZE = sizeof(GuestState) };

Addr guest_read(ThreadId thread, int offset)
{
    Addr value = 0;
    VG_(get_shadow_regs_area)
    (thread, (UChar *)&value, offset / STATE_SIZE, offset % STATE_SIZE, sizeof value);
    return value;
}

void guest_write(ThreadId thread, int offset, Addr value)
{
    VG_(set_shadow_regs_area)
    (thread, offset / STATE_SIZE, offset % STATE_SIZE, sizeof value, (const UChar *)&value);
}

Addr guest_return_address(ThreadId thread)
{
    return GUEST_LINK >= 0 ? guest_read(thread, GUEST_LINK) : *(const Addr *)VG_(get_SP)(thread);
}
