#include "probe/cachegrind/checkpoint.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

long checkpoint_take(void)
{
    int saved_errno = errno;
    uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);

    /* With no exit signal, the benchmark gets no SIGCHLD and its wait() never sees the copy. */
    long copy = syscall(SYS_clone, 0, 0, 0, 0, 0);

    /*
     * The copy exits by the very instructions with which the original waits for it. Were there a
     * branch here, the copy would count cache misses and mispredictions that never happened.
     */
    if (copy >= 0)
        syscall(SYS_exit_group + (SYS_wait4 - SYS_exit_group) * (long)(copy != 0), copy, 0, __WALL,
                0);

    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, 0, sizeof before);
    errno = saved_errno;
    return copy;
}
