#include "engine/system/sleeps.h"

#include "engine/core/clock.h"
#include "engine/core/hooks.h"
#include "engine/core/options.h"
#include "engine/core/pages.h"
#include "engine/core/text.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/charges.h"

/* A shorter sleep between two polls is repeated for as long as the wait takes. */
enum { LONGEST_PAUSE_US = 100000 };

enum { NO_SLEEP = -1, UNTIL_DEADLINE = 1 };

typedef struct {
    int64_t asked_ns;  /* by the call that it is in, or NO_SLEEP */
    int64_t last_time; /* that it has read, in ns */
    UWord last_clock;
    int64_t end_ns;             /* of the sleep that it is in, on the monotonic clock */
    int64_t cut_ns, cut_end_ns; /* the same for one that a signal has cut short, or 0 */
    uint64_t hooked_us;         /* asked of the function that it is in */
    bool is_polling;
} Sleeper;

static Sleeper *sleepers; /* by ThreadId */
static bool ignores_system_calls;

void sleeps_init(void)
{
    sleepers = pages_allocate(thread_limit * sizeof *sleepers);
}

void sleeps_ignore_system_calls(void)
{
    ignores_system_calls = true;
}

static bool take_pause(Sleeper *sleeper, uint64_t microseconds)
{
    bool is_pause =
        options.measures_waiting || (sleeper->is_polling && microseconds < LONGEST_PAUSE_US);
    sleeper->is_polling = false;
    return is_pause;
}

static bool count(Sleeper *sleeper, Addr instruction, uint64_t microseconds)
{
    bool is_pause = take_pause(sleeper, microseconds);
    if (!is_pause)
        charges_add((Place){instruction, current_tag}, EVENT_SLEEP_US, microseconds);
    return !is_pause;
}

void sleeps_add(Addr instruction, uint64_t microseconds)
{
    count(&sleepers[VG_(get_running_tid)()], instruction, microseconds);
}

static void finish_hooked(GuestState *guest)
{
    Place place = {*guest_register(guest, GUEST_PC) - 1, current_tag};
    charges_add(place, EVENT_SLEEP_US, sleepers[VG_(get_running_tid)()].hooked_us);
}

void sleeps_add_on_return(uint64_t microseconds)
{
    Sleeper *sleeper = &sleepers[VG_(get_running_tid)()];
    sleeper->hooked_us = take_pause(sleeper, microseconds) ? 0 : microseconds;
    hooks_call_on_return(finish_hooked);
}

void sleeps_note_polling(ThreadId thread, bool is_polling)
{
    sleepers[thread].is_polling = is_polling;
}

/* From seconds and parts of them. One of centuries stands for a wait without end. */
static int64_t read_time(Addr address, int64_t ns_per_part)
{
    const int64_t *parts = (const int64_t *)address;
    if (!is_readable(address, 2 * sizeof *parts) || (uint64_t)parts[0] > UINT32_MAX ||
        (uint64_t)parts[1] > NANOSECONDS)
        return NO_SLEEP;
    return parts[0] * NANOSECONDS + parts[1] * ns_per_part;
}

/* A program makes a deadline from its last reading of that clock, so this is exact. */
static int64_t find_time_until(const Sleeper *sleeper, UWord clock, int64_t deadline)
{
    int64_t start = sleeper->last_time != 0 && sleeper->last_clock == clock ? sleeper->last_time
                                                                            : clock_read(clock);
    return deadline == NO_SLEEP ? NO_SLEEP : MAX(deadline - start, 0);
}

/* A poll of no descriptors is a sleep too. */
static int64_t find_asked(const Sleeper *sleeper, const SystemCall *call)
{
    const UWord *arguments = call->arguments;
    switch (call->number) {
    case __NR_nanosleep:
        return read_time(arguments[0], 1);
    case __NR_clock_nanosleep:
        return arguments[1] & UNTIL_DEADLINE
                   ? find_time_until(sleeper, (UInt)arguments[0], read_time(arguments[2], 1))
                   : read_time(arguments[2], 1);
    case __NR_ppoll:
        return arguments[1] == 0 ? read_time(arguments[2], 1) : NO_SLEEP;
    case __NR_pselect6:
        return (UInt)arguments[0] == 0 ? read_time(arguments[4], 1) : NO_SLEEP;
#ifdef __NR_poll
    case __NR_poll:
        return arguments[1] == 0 && (Int)arguments[2] >= 0
                   ? (int64_t)(Int)arguments[2] * PER_MILLISECOND
                   : NO_SLEEP;
    case __NR_select:
        return (UInt)arguments[0] == 0 ? read_time(arguments[4], PER_MICROSECOND) : NO_SLEEP;
#endif
    default:
        return NO_SLEEP;
    }
}

/* Some calls overwrite their timeout. */
void sleeps_before_system_call(const SystemCall *call)
{
    Sleeper *sleeper = &sleepers[call->thread];
    sleeper->asked_ns = find_asked(sleeper, call);
    if (sleeper->asked_ns != NO_SLEEP)
        sleeper->end_ns = clock_read(VKI_CLOCK_MONOTONIC) + sleeper->asked_ns;
}

SleepKind sleeps_after_system_call(const SystemCall *call)
{
    Sleeper *sleeper = &sleepers[call->thread];
    if (call->number == __NR_clock_gettime && !sr_isError(call->result)) {
        sleeper->last_clock = (UInt)call->arguments[0];
        sleeper->last_time = read_time(call->arguments[1], 1);
    }
    if (sleeper->asked_ns == NO_SLEEP)
        return SLEEP_NONE;
    /* After a signal a program may sleep again for the rest, which ends about as late. */
    bool is_rest = sleeper->asked_ns <= sleeper->cut_ns &&
                   sleeper->end_ns >= sleeper->cut_end_ns - sleeper->cut_ns / 2;
    int64_t whole_ns = is_rest ? sleeper->cut_ns : sleeper->asked_ns;
    bool is_cut = sr_isError(call->result) && sr_Err(call->result) == VKI_EINTR;
    sleeper->cut_ns = is_cut ? whole_ns : 0;
    sleeper->cut_end_ns = sleeper->end_ns;
    uint64_t microseconds = ((uint64_t)whole_ns + PER_MICROSECOND / 2) / PER_MICROSECOND;
    return !ignores_system_calls && !is_cut &&
                   count(sleeper, place_of_system_call(call->thread).instruction, microseconds)
               ? SLEEP_COUNTED
               : SLEEP_LEFT_OUT;
}
