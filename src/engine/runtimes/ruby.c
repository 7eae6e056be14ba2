#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/runtimes/runtime.h"
#include "engine/sim/totals.h"
#include "engine/system/hash_seeds.h"
#include "engine/system/interpreter.h"
#include "engine/system/sleeps.h"

/*
 * Ruby mixes the time and its process id into the seed of `rand`, straight after it has taken
 * random bytes. A script's own calls could not follow each other within so few instructions.
 */
static void fix_seed(const SystemCall *call)
{
    enum { MOST_INSTRUCTIONS = 120 };
    static UInt expected;
    static uint64_t last_call;
    UInt number = call->number;
    if (options.random != RANDOM_SEEDED || (number != __NR_getrandom && number != expected)) {
        expected = __NR_getrandom;
        return;
    }
    const char *caller = hash_seeds_find_caller(call->thread);
    bool is_ruby = skip_prefix(caller, "libruby") || skip_prefix(caller, "ruby");
    uint64_t now = is_ruby ? totals_read().events[EVENT_IR] : 0;
    bool follows = is_ruby && now - last_call <= MOST_INSTRUCTIONS;
    last_call = now;
    expected = __NR_getrandom;
    if (number == __NR_getrandom && is_ruby) {
        expected = __NR_clock_gettime;
    } else if (number == __NR_clock_gettime && follows) {
        *(struct vki_timespec *)call->arguments[1] = (struct vki_timespec){0};
        expected = __NR_getpid;
    } else if (number == __NR_getpid && follows) {
        guest_write(call->thread, GUEST_RESULT, 1);
    }
}

/* Kernel#sleep waits on a descriptor or a lock. It passes a struct timeval by value. */
static void sleep(GuestState *guest)
{
    sleeps_add_on_return(*guest_argument(guest, 0) * 1000000 + *guest_argument(guest, 1));
}

static void init(void)
{
    static const NamedHook hooks[] = {
        HOOK("ruby_run_node", interpreter_start_script), HOOK("rb_thread_wait_for", sleep), {0}};
    static const HookSet set = {"ruby_run_node", hooks, interpreter_note_loaded};
    loaded_code_watch(&set);
}

const Runtime ruby_runtime = {.init = init, .after_system_call = fix_seed};
