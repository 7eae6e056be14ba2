/* A child starts with its parent's counts. A checkpoint tells benchcli how much to take off. */
#include "probe/checkpoint.h"
#include "probe/wrap.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static long announced_pid;

__attribute__((constructor)) static void announce_program(void)
{
    PROBE_SAY(PROBE_LOADED "\n");
}

static void announce_child(void)
{
    /* fork calls _Fork in newer libcs, and both are wrapped. */
    long pid = syscall(SYS_getpid);
    if (pid == announced_pid)
        return;
    announced_pid = pid;
    PROBE_SAY(PROBE_FORKED " %ld\n", checkpoint_take());
}

static long call_fork(OrigFn original)
{
    long result = 0;
    CALL_FN_W_v(result, original);
    if ((int)result == 0)
        announce_child();
    return result;
}

#define WRAP_FORK(name)                                                                            \
    WRAP_LIBC(name, (void))                                                                        \
    {                                                                                              \
        OrigFn original;                                                                           \
        VALGRIND_GET_ORIG_FN(original);                                                            \
        return call_fork(original);                                                                \
    }

WRAP_FORK(fork)
WRAP_FORK(_Fork)

/* Valgrind runs vfork as fork, so the child may return through a wrapper. */
WRAP_FORK(vfork)

typedef struct {
    int (*function)(void *);
    void *argument;
} ChildStart;

static int start_child(void *data)
{
    const ChildStart *start = data;
    announce_child();
    return start->function(start->argument);
}

/* posix_spawn, system and popen come through here. */
WRAP_LIBC(clone, (int (*function)(void *), void *stack, long flags, void *argument,
                  void *parent_tid, void *tls, void *child_tid))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    ChildStart start = {function, argument};
    /* Anything else that shares memory is a thread to valgrind, and shares the counts too. */
    if (function && (!(flags & CLONE_VM) || (flags & CLONE_VFORK))) {
        function = start_child;
        argument = &start;
    }
    long result = 0;
    CALL_FN_W_7W(result, original, function, stack, flags, argument, parent_tid, tls, child_tid);
    return result;
}
