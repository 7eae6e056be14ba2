#include "engine/clock_seeds.h"

#include "engine/counters.h"
#include "engine/hash_seeds.h"
#include "engine/interpreter.h"
#include "engine/options.h"
#include "engine/random.h"
#include "engine/text.h"

static bool is_go, go_reads_ticks, makes_name;

void clock_seeds_start_go(void)
{
    is_go = options.random != RANDOM_SYSTEM;
}

void clock_seeds_read_go_ticks(GuestState *guest UNUSED)
{
    go_reads_ticks = true;
}

static bool wants_steady_clock(void)
{
    bool is_of_runtime = go_reads_ticks;
    go_reads_ticks = false;
    return is_go && (is_of_runtime || options.random == RANDOM_SEEDED);
}

/* Go seeds each thread's generator with the processor's clock, and times only its profiles by it.
 */
static ULong read_steady_clock(void)
{
    enum { TICKS_PER_READ = 1000 };
    static ULong ticks;
    return ticks += TICKS_PER_READ;
}

WRAPPER(ULong, amd64g_dirtyhelper_RDTSC, (void))
{
    return wants_steady_clock() ? read_steady_clock() : __real_amd64g_dirtyhelper_RDTSC();
}

WRAPPER(void, amd64g_dirtyhelper_RDTSCP, (VexGuestAMD64State * state))
{
    __real_amd64g_dirtyhelper_RDTSCP(state);
    if (wants_steady_clock()) {
        ULong ticks = read_steady_clock();
        state->guest_RAX = (uint32_t)ticks;
        state->guest_RDX = ticks >> 32;
    }
}

/* Before Go starts its first thread, it reads the clock only to stretch its hash keys. */
static void check_go(UInt number, const UWord *arguments)
{
    static bool has_started;
    has_started |= number == __NR_clone;
    if (!has_started && number == __NR_clock_gettime && arguments[0] == VKI_CLOCK_MONOTONIC)
        *(struct vki_timespec *)arguments[1] = (struct vki_timespec){.tv_nsec = 1};
}

/* libxml2 asks for the time only to seed its hash tables. */
static void check_time(ThreadId thread, Addr result)
{
    if (result == 0 && skip_prefix(hash_seeds_find_caller(thread), "libxml2.so"))
        set_result(thread, 1);
}

/*
 * Ruby mixes the time and its process id into the seed of `rand`, straight after it has taken
 * random bytes. A script's own calls could not follow each other within so few instructions.
 */
static void check_ruby(ThreadId thread, UInt number, const UWord *arguments)
{
    enum { MOST_INSTRUCTIONS = 120 };
    static UInt expected;
    static uint64_t last_call;
    if (number != __NR_getrandom && number != expected) {
        expected = __NR_getrandom;
        return;
    }
    const char *caller = hash_seeds_find_caller(thread);
    bool is_ruby = skip_prefix(caller, "libruby") || skip_prefix(caller, "ruby");
    uint64_t now = is_ruby ? counters_read().events[EVENT_IR] : 0;
    bool follows = is_ruby && now - last_call <= MOST_INSTRUCTIONS;
    last_call = now;
    expected = __NR_getrandom;
    if (number == __NR_getrandom && is_ruby) {
        expected = __NR_clock_gettime;
    } else if (number == __NR_clock_gettime && follows) {
        *(struct vki_timespec *)arguments[1] = (struct vki_timespec){0};
        expected = __NR_getpid;
    } else if (number == __NR_getpid && follows) {
        set_result(thread, 1);
    }
}

/* Without a seed this is only for the lock file that opcache makes, and removes at once. */
void clock_seeds_make_temporary_name(GuestState *guest UNUSED)
{
    random_note_temporary_name();
    makes_name = options.random == RANDOM_SEEDED || (hooks_php_code() && interpreter_is_starting());
}

/* glibc makes the name from the clock, and for one time in 22 also takes random bytes. */
static void check_name(UInt number, const UWord *arguments)
{
    enum { NANOSECONDS = 1000000000 };
    if (makes_name && number == __NR_clock_gettime)
        ((struct vki_timespec *)arguments[1])->tv_nsec = random_fixed_number() % NANOSECONDS;
    makes_name = false;
}

/* php-cgi prints how long its requests took, which it asks from one place before and after them. */
static void check_elapsed_time(ThreadId thread, UInt number, const UWord *arguments)
{
    static Addr highest;
    static struct vki_timeval first;
    struct vki_timeval *time = (struct vki_timeval *)arguments[0];
    if (number != __NR_gettimeofday || !time || VG_(get_SP)(thread) < highest)
        return;
    if (VG_(get_SP)(thread) > highest)
        first = *time;
    highest = VG_(get_SP)(thread);
    *time = first;
}

void clock_seeds_after_system_call(ThreadId thread, UInt number, const UWord *arguments)
{
    if (options.splits_requests)
        check_elapsed_time(thread, number, arguments);
    if (options.random == RANDOM_SYSTEM)
        return;
    check_name(number, arguments);
    if (number == __NR_time)
        check_time(thread, arguments[0]);
    if (is_go)
        check_go(number, arguments);
    else if (options.random == RANDOM_SEEDED)
        check_ruby(thread, number, arguments);
}
