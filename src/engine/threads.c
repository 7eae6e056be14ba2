#include "engine/threads.h"

#include "engine/channel.h"
#include "engine/counters.h"
#include "engine/options.h"
#include "engine/pages.h"
#include "engine/profile.h"
#include "engine/thread_limit.h"

typedef struct {
    uint64_t number; /* 0 until it is needed */
    bool has_marked;
    EngineCosts costs;
} Thread;

static Thread *threads; /* by ThreadId */
static uint64_t last_number;
static ThreadId current;
static EngineCosts divided; /* the counts that have been given to threads */

static EngineThreads activity;

static void give_counts_to_current(void)
{
    EngineCosts now = counters_read();
    for (size_t event = 0; event < ENGINE_EVENT_COUNT; event++)
        threads[current].costs.events[event] += now.events[event] - divided.events[event];
    divided = now;
}

void threads_switch_to(ThreadId thread)
{
    if (thread != current && options.wants_phases)
        give_counts_to_current();
    current = thread;
}

uint64_t threads_number(ThreadId thread)
{
    if (threads[thread].number == 0)
        threads[thread].number = ++last_number;
    return threads[thread].number;
}

EngineReading threads_read(ThreadId thread)
{
    give_counts_to_current();
    return (EngineReading){threads_number(thread), 0, divided, threads[thread].costs};
}

EngineReading threads_read_for_mark(ThreadId thread)
{
    threads[thread].has_marked = true;
    return threads_read(thread);
}

static void send_last_reading(ThreadId thread, EngineMessage message)
{
    EngineReading reading = threads_read(thread);
    channel_send(message, &reading, sizeof reading, NULL);
}

void threads_send_last_readings(void)
{
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++)
        if (threads[thread].has_marked)
            send_last_reading(thread, ENGINE_THREAD_READING);
}

static void end_thread(ThreadId thread)
{
    profile_end_thread(thread);
    if (threads[thread].has_marked)
        send_last_reading(thread, ENGINE_THREAD_END);
    if (thread == current)
        threads_switch_to(VG_INVALID_THREADID);
    threads[thread] = (Thread){0};
}

static void start_thread(ThreadId parent, ThreadId child UNUSED)
{
    activity.started += parent != VG_INVALID_THREADID;
}

void threads_after_system_call(UInt number, SysRes result)
{
    enum { TIMED_OUT = 110 };
    if (activity.started == 0 || !counters_are_counting())
        return;
    activity.sleeps += number == __NR_sched_yield || number == __NR_nanosleep ||
                       number == __NR_clock_nanosleep ||
                       (sr_isError(result) && sr_Err(result) == TIMED_OUT);
}

/* Older valgrinds do not know that this call can wait, and would let no other thread run. */
WRAPPER(void, vgSysWrap_linux_sys_io_uring_enter_before,
        (ThreadId thread, void *layout, void *arguments, void *status, UWord *flags))
{
    enum { MAY_BLOCK = 1 << 1 };
    __real_vgSysWrap_linux_sys_io_uring_enter_before(thread, layout, arguments, status, flags);
    *flags |= MAY_BLOCK;
}

void threads_send_activity(void)
{
    if (activity.started > 0)
        channel_send(ENGINE_THREADS, &activity, sizeof activity, NULL);
    activity = (EngineThreads){0};
}

void threads_init(void)
{
    VG_(track_pre_thread_ll_create)(start_thread);
    threads = pages_allocate(thread_limit * sizeof *threads);
    VG_(track_pre_thread_ll_exit)(end_thread);
}

void threads_restart(ThreadId thread)
{
    for (ThreadId other = 0; other < VG_N_THREADS; other++)
        if (threads[other].number != 0 || threads[other].costs.events[EVENT_IR] != 0)
            threads[other] = (Thread){0};
    counters_restart();
    divided = (EngineCosts){0};
    activity = (EngineThreads){0};
    current = thread;
}
