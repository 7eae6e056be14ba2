#include "engine/system/waiting.h"

#include "engine/core/clock.h"
#include "engine/core/options.h"
#include "engine/core/pages.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/charges.h"

static int64_t *starts; /* by ThreadId; 0 outside a call */

static int64_t last_work;

void waiting_note_work(void)
{
    if (options.measures_waiting)
        last_work = clock_read(VKI_CLOCK_MONOTONIC);
}

/* A clock that stands still while the thread runs, or is queued for a processor. */
static int64_t read_time_asleep(void)
{
    char text[80] = "";
    SysRes file = VG_(open)("/proc/thread-self/schedstat", VKI_O_RDONLY, 0);
    if (!sr_isError(file)) {
        VG_(read)((Int)sr_Res(file), text, sizeof text - 1);
        VG_(close)((Int)sr_Res(file));
    }
    char *delay = NULL;
    VG_(strtoll10)(text, &delay);
    return clock_read(VKI_CLOCK_MONOTONIC) - clock_read(VKI_CLOCK_THREAD_CPUTIME_ID) -
           VG_(strtoll10)(delay, NULL);
}

/* glibc waits by the real-time clock for a thread's end, a condition or a semaphore, and not for a
 * mutex. */
static bool is_on_lock(const SystemCall *call)
{
    enum { BY_REAL_TIME = 256 };
    return call->number == __NR_futex && !(call->arguments[1] & BY_REAL_TIME);
}

static bool is_on_pipe(const SystemCall *call)
{
    struct vg_stat status;
    return (call->number == __NR_read || call->number == __NR_write) &&
           VG_(fstat)((Int)call->arguments[0], &status) == 0 && VKI_S_ISFIFO(status.mode);
}

/* Another process has its own waiting in the profile, and the rest of its time is slowed. */
static bool is_for_other_process(const SystemCall *call)
{
#ifdef __NR_vfork
    if (call->number == __NR_vfork || call->number == __NR_fork)
        return true;
#endif
    return call->number == __NR_wait4 || call->number == __NR_waitid ||
           call->number == __NR_rt_sigsuspend || call->number == __NR_clone || is_on_pipe(call);
}

void waiting_before_system_call(const SystemCall *call)
{
    if (!options.measures_waiting ||
        (options.measures_locks ? !is_on_lock(call) : is_for_other_process(call)))
        return;
    if (!starts)
        starts = pages_allocate(thread_limit * sizeof *starts);
    starts[call->thread] = read_time_asleep();
}

void waiting_after_system_call(const SystemCall *call)
{
    if (!starts || starts[call->thread] == 0)
        return;
    int64_t waited = read_time_asleep() - starts[call->thread];
    starts[call->thread] = 0;
    if (!options.measures_locks)
        waited = MIN(waited, clock_read(VKI_CLOCK_MONOTONIC) - last_work);
    waiting_note_work();
    if (waited > 0)
        charges_add(place_of_system_call(call->thread), EVENT_SLEEP_US,
                    (uint64_t)waited / PER_MICROSECOND);
}
