#include "engine/runtimes/go/seeds.h"

#include "engine/core/address_space.h"
#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/system/random.h"

static bool has_symbols, fixes_clock;
static bool has_one_generator; /* since Go 1.22, which seeds that of each thread */

/*
 * Go has one generator for maps, math/rand and temporary names, and seeds it from AT_RANDOM. So the
 * last two get the system's numbers in place of its answers, which takes the program's symbols.
 */
void go_seeds_start(void)
{
    fixes_clock = options.random != RANDOM_SYSTEM;
    if (options.random == RANDOM_HASH_SEEDS && has_symbols)
        random_fix(address_space_random_bytes(), ADDRESS_SPACE_RANDOM_SIZE);
    else
        random_note_use();
}

static bool go_wants_random;

static void enter_go_source(GuestState *guest UNUSED)
{
    go_wants_random = true;
}

static void return_system_number(GuestState *guest)
{
    *guest_register(guest, GUEST_RESULT) = random_system_number();
}

static void enter_old_go_source(GuestState *guest UNUSED)
{
    hooks_call_on_return(return_system_number);
}

static void enter_go_generator(GuestState *guest)
{
    if (go_wants_random)
        enter_old_go_source(guest);
    go_wants_random = false;
}

/* Go seeds each thread's generator with the processor's clock, and times only its profiles by it.
 */
static ULong read_steady_clock(void)
{
    enum { TICKS_PER_READ = 1000 };
    static ULong ticks;
    return ticks += TICKS_PER_READ;
}

#ifdef VGA_amd64

#define SEEDING_FUNCTION "runtime.cputicks.abi0"

static bool seeds_thread;

static void start_seeding_thread(GuestState *guest UNUSED)
{
    seeds_thread = true;
}

static bool is_for_seed(const SystemCall *call UNUSED)
{
    return false;
}

static bool wants_steady_clock(void)
{
    bool is_of_runtime = seeds_thread;
    seeds_thread = false;
    return fixes_clock && (is_of_runtime || options.random == RANDOM_SEEDED);
}

WRAPPER(ULong, amd64g_dirtyhelper_RDTSC, (void))
{
    return wants_steady_clock() ? read_steady_clock() : __real_amd64g_dirtyhelper_RDTSC();
}

WRAPPER(void, amd64g_dirtyhelper_RDTSCP, (GuestState * state))
{
    __real_amd64g_dirtyhelper_RDTSCP(state);
    if (wants_steady_clock()) {
        ULong ticks = read_steady_clock();
        state->guest_RAX = (uint32_t)ticks;
        state->guest_RDX = ticks >> 32;
    }
}

#else

/* On Arm it asks the kernel for that clock, in the function that sets up a thread. */
#define SEEDING_FUNCTION "runtime.mcommoninit"

static ThreadId seeding_thread;

static void finish_seeding_thread(GuestState *guest UNUSED)
{
    seeding_thread = VG_INVALID_THREADID;
}

static void start_seeding_thread(GuestState *guest UNUSED)
{
    if (has_one_generator)
        return;
    seeding_thread = VG_(get_running_tid)();
    hooks_call_on_return(finish_seeding_thread);
}

static bool is_for_seed(const SystemCall *call)
{
    return call->thread == seeding_thread;
}

#endif

/* Before Go starts its first thread, it reads the clock only to stretch its hash keys. */
void go_seeds_after_system_call(const SystemCall *call)
{
    static bool has_started;
    has_started |= call->number == __NR_clone;
    if (!fixes_clock || call->number != __NR_clock_gettime ||
        call->arguments[0] != VKI_CLOCK_MONOTONIC || (has_started && !is_for_seed(call)))
        return;
    *(struct vki_timespec *)call->arguments[1] =
        (struct vki_timespec){.tv_nsec = has_started ? (long)read_steady_clock() : 1};
}

static bool note_symbols(const LoadedCode *code)
{
    has_one_generator = symbols_find(code->symbols, "runtime.rand").offset != 0;
    return has_symbols = true;
}

void go_seeds_init(void)
{
    static const NamedHook hooks[] = {
        HOOK(SEEDING_FUNCTION, start_seeding_thread),
        HOOK("runtime.rand", enter_go_generator),
        HOOK("math/rand.(*runtimeSource).Int63", enter_go_source),
        HOOK("math/rand.(*runtimeSource).Uint64", enter_go_source),
        HOOK("math/rand/v2.runtimeSource.Uint64", enter_go_source),
        HOOK("math/rand/v2.(*runtimeSource).Uint64", enter_go_source),
        HOOK("os.nextRandom", enter_go_source),
        HOOK("math/rand.fastrand64", enter_old_go_source), /* this and the next before Go 1.22 */
        HOOK("os.fastrand", enter_old_go_source),
        {0}};
    static const HookSet set = {"runtime.sysmon", hooks, note_symbols};
    if (options.random == RANDOM_HASH_SEEDS)
        loaded_code_watch(&set);
}
