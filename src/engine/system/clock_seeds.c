#include "engine/system/clock_seeds.h"

#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/system/hash_seeds.h"
#include "engine/system/interpreter.h"
#include "engine/system/random.h"

static bool fixes_names_at_start, makes_name;

static bool is_called_by_libxml2(ThreadId thread)
{
    return skip_prefix(hash_seeds_find_caller(thread), "libxml2.so");
}

/* libxml2 calls `time` only to seed its hash tables. */
static void check_time(const SystemCall *call)
{
#ifdef __NR_time
    if (call->number == __NR_time && call->arguments[0] == 0 && is_called_by_libxml2(call->thread))
        guest_write(call->thread, GUEST_RESULT, 1);
#else
    enum { COARSE_CLOCK = 5 };
    if (call->number == __NR_clock_gettime && call->arguments[0] == COARSE_CLOCK &&
        is_called_by_libxml2(call->thread))
        ((struct vki_timespec *)call->arguments[1])->tv_sec = 1;
#endif
}

void clock_seeds_fix_names_at_start(void)
{
    fixes_names_at_start = true;
}

static void make_name(GuestState *guest UNUSED)
{
    random_note_temporary_name();
    makes_name =
        options.random == RANDOM_SEEDED || (fixes_names_at_start && interpreter_is_starting());
}

/* glibc makes the name from the clock, and for one time in 22 also takes random bytes. */
static void check_name(const SystemCall *call)
{
    enum { NANOSECONDS = 1000000000 };
    if (makes_name && call->number == __NR_clock_gettime)
        ((struct vki_timespec *)call->arguments[1])->tv_nsec = random_fixed_number() % NANOSECONDS;
    makes_name = false;
}

void clock_seeds_after_system_call(const SystemCall *call)
{
    if (options.random == RANDOM_SYSTEM || sr_isError(call->result))
        return;
    check_name(call);
    check_time(call);
}

void clock_seeds_init(void)
{
    static const NamedHook hooks[] = {HOOK("mkstemp", make_name),
                                      HOOK("mkostemp", make_name),
                                      HOOK("mkstemps", make_name),
                                      HOOK("mkdtemp", make_name),
                                      {0}};
    static const HookSet set = {LIBC_FUNCTION, hooks, NULL};
    loaded_code_watch(&set);
}
