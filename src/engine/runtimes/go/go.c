#include "engine/core/loaded_code.h"
#include "engine/runtimes/go/seeds.h"
#include "engine/runtimes/go/testing.h"
#include "engine/runtimes/runtime.h"
#include "engine/system/sleeps.h"

/* Go passes its nanoseconds where C returns a result. */
static void sleep(GuestState *guest)
{
    int64_t nanoseconds = (int64_t)*guest_register(guest, GUEST_RESULT);
    sleeps_add(*guest_register(guest, GUEST_PC), (uint64_t)MAX(nanoseconds, 0) / 1000);
}

static void init(void)
{
    static const NamedHook hooks[] = {
        HOOK("time.Sleep", sleep), ALLOCATOR("runtime.mallocgc", SIZE_IS_UNKNOWN), {0}};
    static const HookSet set = {NULL, hooks, NULL};
    loaded_code_watch(&set);
    go_seeds_init();
    go_testing_init();
}

/* On Arm, Go writes a frame before it moves the stack pointer, which valgrind takes for a fault. */
static void grow_first_stack(void)
{
    enum { GO_STACK_SIZE = 64 << 10 };
    ThreadId thread = VG_(get_running_tid)();
    VG_(extend_stack)(thread, VG_(get_SP)(thread) - GO_STACK_SIZE);
}

static void start(void)
{
    if (!loaded_code_has_go())
        return;
    grow_first_stack();
    sleeps_ignore_system_calls();
    go_seeds_start();
    go_testing_start();
}

const Runtime go_runtime = {init, start, .after_system_call = go_seeds_after_system_call};
