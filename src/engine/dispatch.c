#include "engine/dispatch.h"

#include "engine/first_level.h"
#include "engine/predictor.h"

/* More than a time slice can add to the clock. */
#define CLOCK_LEAP (UINT64_C(1) << 36)

_Static_assert(offsetof(VexGuestAMD64State, guest_RIP) == 184, "trampolines.S has this offset");

JumpTable jump_table;

/* trampolines.S sets this when it loads the clock and the history, and clears it when it saves
 * them.
 */
bool dispatch_holds_registers;

static size_t slot_of(Addr guest)
{
    return (uint32_t)guest * (uint32_t)JUMP_FACTOR >> (32 - JUMP_BITS);
}

/* An empty slot holds an address that belongs in another. */
static void forget(Addr guest, VexGuestExtents extents UNUSED)
{
    size_t slot = slot_of(guest);
    jump_table.guest[slot] = slot == slot_of(0) ? 1 : 0;
}

void dispatch_init(void)
{
    forget(0, (VexGuestExtents){0});
    VG_(needs_superblock_discards)(forget);
}

Addr dispatch_find(const VexGuestAMD64State *guest)
{
    Addr host = 0;
    if (!VG_(search_transtab)(&host, NULL, NULL, guest->guest_RIP, False))
        return 0;
    size_t slot = slot_of(guest->guest_RIP);
    jump_table.guest[slot] = guest->guest_RIP;
    return jump_table.host[slot] = host;
}

/* A fault leaves by a longjmp, which loses the registers. */
void dispatch_after_leaving(void)
{
    if (!dispatch_holds_registers)
        return;
    dispatch_holds_registers = false;
    first_level_clock += CLOCK_LEAP;
    predictor_history = 0;
}
