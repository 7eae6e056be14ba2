#include "engine/system/system_calls.h"

#include "engine/profile/charges.h"
#include "engine/system/io.h"
#include "engine/system/sleeps.h"
#include "paths/path_calls.h"

/* Linux's. */
enum { NR_EPOLL_PWAIT2 = 441, NR_FUTEX_WAITV = 449, IN_PROGRESS = 115, SYNCS_NOW = 4 };

typedef enum {
    CALL_PLAIN,
    CALL_CLOCK, /* the vDSO answers it in a native run */
    CALL_POLL,  /* it gives 0 if nothing is ready */
    CALL_WAIT,  /* for another thread, or for the events of a loop that never sleeps to wait */
    CALL_SYNC,
    CALL_MAPPING,
    CALL_CLONE,
    CALL_EXEC,
    CALL_EXIT
} CallKind;

/* clang-format off */
static const uint8_t kinds[] = {
    [__NR_clock_gettime] = CALL_CLOCK, [__NR_clock_getres] = CALL_CLOCK,
    [__NR_gettimeofday] = CALL_CLOCK, [__NR_getcpu] = CALL_CLOCK,
    [__NR_ppoll] = CALL_POLL, [__NR_pselect6] = CALL_POLL, [__NR_epoll_pwait] = CALL_WAIT,
    [NR_EPOLL_PWAIT2] = CALL_WAIT, [__NR_wait4] = CALL_POLL, [__NR_waitid] = CALL_POLL,
    [__NR_futex] = CALL_WAIT, [NR_FUTEX_WAITV] = CALL_WAIT, [__NR_sched_yield] = CALL_WAIT,
    [__NR_rt_sigreturn] = CALL_WAIT, [__NR_rt_sigsuspend] = CALL_WAIT,
    [__NR_restart_syscall] = CALL_WAIT,
    [__NR_fsync] = CALL_SYNC, [__NR_fdatasync] = CALL_SYNC, [__NR_sync] = CALL_SYNC,
    [__NR_syncfs] = CALL_SYNC, [__NR_sync_file_range] = CALL_SYNC, [__NR_msync] = CALL_SYNC,
    [__NR_mmap] = CALL_MAPPING, [__NR_munmap] = CALL_MAPPING, [__NR_mremap] = CALL_MAPPING,
    [__NR_mprotect] = CALL_MAPPING, [__NR_madvise] = CALL_MAPPING, [__NR_brk] = CALL_MAPPING,
    [__NR_clone] = CALL_CLONE, [__NR_execve] = CALL_EXEC, [__NR_execveat] = CALL_EXEC,
    [__NR_exit] = CALL_EXIT, [__NR_exit_group] = CALL_EXIT,
#ifdef __NR_poll /* Newer architectures lack these. */
    [__NR_time] = CALL_CLOCK, [__NR_poll] = CALL_POLL, [__NR_select] = CALL_POLL,
    [__NR_epoll_wait] = CALL_WAIT, [__NR_fork] = CALL_CLONE, [__NR_vfork] = CALL_CLONE,
#endif
};
/* clang-format on */

static CallKind kind_of(const SystemCall *call)
{
    return call->number < COUNT_OF(kinds) ? kinds[call->number] : CALL_PLAIN;
}

static uint64_t find_cycles(const SystemCall *call)
{
    switch (kind_of(call)) {
    case CALL_MAPPING:
        return MAPPING_CALL_CYCLES;
    case CALL_CLONE:
        return call->number == __NR_clone && (call->arguments[0] & VKI_CLONE_THREAD) ? THREAD_CYCLES
                                                                                     : FORK_CYCLES;
    default:
        return path_call_find(call->number).paths ? PATH_CALL_CYCLES : PLAIN_CALL_CYCLES;
    }
}

static void count(const SystemCall *call, uint64_t cycles)
{
    charges_add(place_of_system_call(call->thread), EVENT_SYSTEM_CALLS, 1);
    charges_add(place_of_system_call(call->thread), EVENT_TICKS, CYCLES(cycles));
    sleeps_note_polling(call->thread, false);
}

void system_calls_start_program(ThreadId thread)
{
    charges_add((Place){VG_(get_IP)(thread), current_tag}, EVENT_TICKS,
                (uint64_t)CYCLES(PROGRAM_CYCLES));
}

/* These two do not return if they succeed. */
void system_calls_before(const SystemCall *call)
{
    sleeps_before_system_call(call);
    if (kind_of(call) == CALL_EXEC || kind_of(call) == CALL_EXIT)
        count(call, find_cycles(call));
}

static bool has_failed_with(const SystemCall *call, UWord error)
{
    return sr_isError(call->result) && sr_Err(call->result) == error;
}

/* The server answers a connection over a network before the first request. */
static bool is_handshake(const SystemCall *call)
{
    int type = 0;
    UInt size = sizeof type;
    if (call->number != __NR_connect ||
        (sr_isError(call->result) && !has_failed_with(call, IN_PROGRESS)))
        return false;
    SYSTEM_CALL(__NR_getsockopt, call->arguments[0], VKI_SOL_SOCKET, VKI_SO_TYPE, (Addr)&type,
                (Addr)&size);
    return type == VKI_SOCK_STREAM && *(const vki_sa_family_t *)call->arguments[1] != VKI_AF_UNIX;
}

static void count_work(const SystemCall *call)
{
    Place place = place_of_system_call(call->thread);
    bool has_failed = sr_isError(call->result);
    IoKind io = has_failed ? IO_NONE : io_after_system_call(call);
    if (io != IO_UNSTEADY)
        count(call, io == IO_TRANSFER ? TRANSFER_CYCLES : find_cycles(call));
    else
        sleeps_note_polling(call->thread, false);
    charges_add(place, EVENT_ROUND_TRIPS, is_handshake(call));
    charges_add(place, EVENT_SYNCS,
                kind_of(call) == CALL_SYNC && !has_failed &&
                    (call->number != __NR_msync || (call->arguments[2] & SYNCS_NOW)));
}

void system_calls_after(const SystemCall *call)
{
    CallKind kind = kind_of(call);
    SleepKind sleep = sleeps_after_system_call(call);
    bool gave_zero = !sr_isError(call->result) && sr_Res(call->result) == 0;
    if (sleep != SLEEP_NONE) {
        if (sleep == SLEEP_COUNTED)
            count(call, PLAIN_CALL_CYCLES);
    } else if (kind == CALL_CLOCK) {
        charges_add(place_of_system_call(call->thread), EVENT_TICKS,
                    (uint64_t)CYCLES(CLOCK_CYCLES));
    } else if (kind == CALL_POLL || has_failed_with(call, VKI_EAGAIN)) {
        sleeps_note_polling(call->thread, gave_zero || (kind != CALL_POLL && kind != CALL_WAIT));
    } else if (kind != CALL_WAIT && kind != CALL_EXEC && kind != CALL_EXIT &&
               !(kind == CALL_CLONE && gave_zero) && !has_failed_with(call, VKI_EINTR) &&
               !has_failed_with(call, VKI_ENOSYS)) {
        count_work(call);
    }
}
