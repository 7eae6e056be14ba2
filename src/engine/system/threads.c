#include "engine/system/threads.h"

#include "engine/core/channel.h"
#include "engine/core/options.h"
#include "engine/core/pages.h"
#include "engine/core/thread_limit.h"
#include "engine/core/thread_numbers.h"
#include "engine/data/data.h"
#include "engine/profile/profile.h"
#include "engine/sim/totals.h"
#include "engine/system/memory.h"

typedef struct {
    bool has_marked;
    EngineCosts costs;
} Thread;

static Thread *threads; /* by ThreadId */
static ThreadId current;
static EngineCosts divided; /* the counts that have been given to threads */

static EngineThreads activity;

static void give_counts_to_current(void)
{
    EngineCosts now = totals_read();
    events_add_between(threads[current].costs.events, &divided, now);
    now.events[EVENT_PEAK_MEMORY] =
        MAX(now.events[EVENT_PEAK_MEMORY], divided.events[EVENT_PEAK_MEMORY]);
    divided = now;
    totals_forget_maxima();
    memory_note_size();
}

void threads_switch_to(ThreadId thread)
{
    if (thread != current && options.wants_phases)
        give_counts_to_current();
    current = thread;
}

EngineReading threads_read(ThreadId thread)
{
    give_counts_to_current();
    EngineReading reading = {thread_numbers_find(thread), 0, divided, threads[thread].costs};
    divided.events[EVENT_PEAK_MEMORY] = threads[thread].costs.events[EVENT_PEAK_MEMORY] = 0;
    return reading;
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

static void forget_thread(ThreadId thread)
{
    threads[thread] = (Thread){0};
    thread_numbers_end(thread);
}

static void end_thread(ThreadId thread)
{
    profile_end_thread(thread);
    data_end_thread(thread);
    if (threads[thread].has_marked)
        send_last_reading(thread, ENGINE_THREAD_END);
    if (thread == current)
        threads_switch_to(VG_INVALID_THREADID);
    forget_thread(thread);
}

static void start_thread(ThreadId parent, ThreadId child)
{
    if (parent == VG_INVALID_THREADID)
        return;
    activity.started++;
    data_start_thread(child);
}

void threads_after_system_call(const SystemCall *call)
{
    enum { TIMED_OUT = 110 };
    if (activity.started == 0 || !totals_are_counting())
        return;
    activity.sleeps += call->number == __NR_sched_yield || call->number == __NR_nanosleep ||
                       call->number == __NR_clock_nanosleep ||
                       (sr_isError(call->result) && sr_Err(call->result) == TIMED_OUT);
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
        forget_thread(other);
    totals_restart();
    divided = (EngineCosts){0};
    activity = (EngineThreads){0};
    current = thread;
}
