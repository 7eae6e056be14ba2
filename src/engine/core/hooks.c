#include "engine/core/hooks.h"

#include "engine/core/pages.h"
#include "engine/core/table.h"
#include "engine/core/thread_limit.h"
#include "engine/protocol.h"

enum { HOOK_LIMIT = 1 << 16, NESTING_LIMIT = 8 };

typedef struct {
    Key key;    /* the address, and the hook's place among those of the address */
    Hook *hook; /* NULL once it is forgotten */
} HookRow;

/* The hooked calls that a thread is in, the innermost last. */
typedef struct {
    size_t count;
    struct Return {
        Addr address;
        Hook *hook;
    } returns[NESTING_LIMIT];
} OpenCalls;

static Table hooks;
static OpenCalls *open_calls; /* by ThreadId */

void hooks_init(void)
{
    table_init(&hooks, sizeof(HookRow), HOOK_LIMIT);
    open_calls = pages_allocate(thread_limit * sizeof *open_calls);
}

/* Row 0 is never added, and so has no hook. */
static Hook *find_hook(Addr address, uint32_t place)
{
    return ((const HookRow *)table_row(&hooks, table_find(&hooks, (Key){address, place, 0})))->hook;
}

bool hooks_exist(Addr address)
{
    return find_hook(address, 0) != NULL;
}

void hooks_run(Addr address)
{
    /* A back end may leave this unset. */
    *guest_register(running_guest, GUEST_PC) = address;
    Hook *hook = NULL;
    for (uint32_t place = 0; (hook = find_hook(address, place)); place++)
        hook(running_guest);
}

void hooks_add(Addr address, Hook *hook)
{
    Key key = {address, 0, 0};
    for (Hook *other; (other = find_hook(address, key.owner)) && other != hook;)
        key.owner++;
    ((HookRow *)table_row(&hooks, table_find_or_add(&hooks, key)))->hook = hook;
}

void hooks_forget(Addr start, size_t size)
{
    for (uint32_t number = 1; number <= hooks.count; number++) {
        HookRow *row = table_row(&hooks, number);
        if (row->key.value - start < size)
            row->hook = NULL;
    }
}

/* Any calls within the one that returns were left in another way, as by an exception. */
static void note_return(GuestState *guest)
{
    OpenCalls *calls = &open_calls[VG_(get_running_tid)()];
    for (size_t i = calls->count; i-- > 0;) {
        if (calls->returns[i].address == *guest_register(guest, GUEST_PC)) {
            calls->count = i;
            calls->returns[i].hook(guest);
            return;
        }
    }
}

void hooks_call_on_return(Hook *hook)
{
    ThreadId thread = VG_(get_running_tid)();
    struct Return wanted = {guest_return_address(thread), hook};
    /* The code that is returned to may have been translated without a hook. */
    if (!hooks_exist(wanted.address))
        VG_(discard_translations)(wanted.address, 1, ENGINE_NAME);
    hooks_add(wanted.address, note_return);
    OpenCalls *calls = &open_calls[thread];
    /* Go starts a function again once it has grown its stack. */
    if (calls->count > 0 && calls->returns[calls->count - 1].address == wanted.address)
        calls->count--;
    if (calls->count == NESTING_LIMIT)
        VG_(memmove)(calls->returns, calls->returns + 1, --calls->count * sizeof wanted);
    calls->returns[calls->count++] = wanted;
}
