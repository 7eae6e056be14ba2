/* A child starts with its parent's counts. A checkpoint tells benchcli how much to take off. */
#include "probe/cachegrind/checkpoint.h"
#include "probe/cachegrind/wrap.h"
#include "probe/send.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    long parent;
    long fork_id;
} ForkOrigin;

static long announced_pid;

/* The parent may have left its phases by the time that the child's message arrives. */
static ForkOrigin announce_fork(void)
{
    static long last_fork_id;
    ForkOrigin origin = {syscall(SYS_getpid), ++last_fork_id};
    if (probe_wants_phases())
        PROBE_SEND(PROBE_FORKING " %ld\n", origin.fork_id);
    return origin;
}

static void announce_child(ForkOrigin origin)
{
    /* fork calls _Fork in newer libcs, and both are wrapped. */
    long pid = syscall(SYS_getpid);
    if (pid == announced_pid)
        return;
    announced_pid = pid;
    PROBE_SEND(PROBE_FORKED " %ld %ld %ld\n", checkpoint_take(), origin.parent, origin.fork_id);
}

static long call_fork(OrigFn original)
{
    ForkOrigin origin = announce_fork();
    long result = 0;
    CALL_FN_W_v(result, original);
    if ((int)result == 0)
        announce_child(origin);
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
    ForkOrigin origin;
} ChildStart;

static int start_child(void *data)
{
    const ChildStart *start = data;
    announce_child(start->origin);
    return start->function(start->argument);
}

/* posix_spawn, system and popen come through here. */
WRAP_LIBC(clone, (int (*function)(void *), void *stack, long flags, void *argument,
                  void *parent_tid, void *tls, void *child_tid))
{
    OrigFn original;
    VALGRIND_GET_ORIG_FN(original);
    ChildStart start = {.function = function, .argument = argument};
    /* Anything else that shares memory is a thread to valgrind, and shares the counts too. */
    if (function && (!(flags & CLONE_VM) || (flags & CLONE_VFORK))) {
        start.origin = announce_fork();
        function = start_child;
        argument = &start;
    }
    long result = 0;
    CALL_FN_W_7W(result, original, function, stack, flags, argument, parent_tid, tls, child_tid);
    return result;
}
