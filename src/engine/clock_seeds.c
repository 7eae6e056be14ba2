#include "engine/clock_seeds.h"

#include "engine/counters.h"
#include "engine/options.h"
#include "engine/random.h"
#include "engine/text.h"

static bool is_go, makes_name;

void clock_seeds_start_go(void)
{
    is_go = options.supplies_random_bytes;
    /* Its hash keys come from AT_RANDOM. */
    if (is_go)
        random_note_use();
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
    return is_go ? read_steady_clock() : __real_amd64g_dirtyhelper_RDTSC();
}

WRAPPER(void, amd64g_dirtyhelper_RDTSCP, (VexGuestAMD64State * state))
{
    __real_amd64g_dirtyhelper_RDTSCP(state);
    if (is_go) {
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

/* The name of the file that called libc, whose wrappers of these calls have at most a few words. */
static const char *find_caller(ThreadId thread)
{
    enum { MOST_WORDS = 8 };
    const NSegment *libc = VG_(am_find_nsegment)(VG_(get_IP)(thread));
    const Addr *stack = (const Addr *)VG_(get_SP)(thread);
    for (size_t i = 0; i < MOST_WORDS && is_readable((Addr)&stack[i], sizeof(Addr)); i++) {
        const NSegment *segment = VG_(am_find_nsegment)(stack[i]);
        const char *path = segment && segment->hasX ? VG_(am_get_filename)(segment) : NULL;
        if (path && segment != libc)
            return file_name_of(path);
    }
    return "";
}

/* libxml2 asks for the time only to seed its hash tables. */
static void check_time(ThreadId thread, Addr result)
{
    if (result == 0 && skip_prefix(find_caller(thread), "libxml2.so"))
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
    const char *caller = find_caller(thread);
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

void clock_seeds_make_temporary_name(GuestState *guest UNUSED)
{
    makes_name = true;
}

/* glibc makes the name from the clock, and for one time in 22 also takes random bytes. */
static void check_name(UInt number, const UWord *arguments)
{
    enum { NANOSECONDS = 1000000000 };
    if (makes_name && number == __NR_clock_gettime)
        ((struct vki_timespec *)arguments[1])->tv_nsec = random_draw_number() % NANOSECONDS;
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
    if (!options.supplies_random_bytes)
        return;
    check_name(number, arguments);
    if (number == __NR_time)
        check_time(thread, arguments[0]);
    if (is_go)
        check_go(number, arguments);
    else
        check_ruby(thread, number, arguments);
}
