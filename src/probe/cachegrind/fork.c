/* A child starts with its parent's counts. A checkpoint tells benchcli how much to take off. */
#include "probe/cachegrind/checkpoint.h"
#include "probe/cachegrind/wrap.h"
#include "probe/send.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    long parent;
    long ticket;
} Birth;

static long announced_pid;

/* The parent may have left its phases by the time that the child speaks. */
static Birth announce_fork(void)
{
    static long last_ticket;
    Birth birth = {syscall(SYS_getpid), ++last_ticket};
    if (report_wants_phases())
        PROBE_SAY(PROBE_FORKING " %ld\n", birth.ticket);
    return birth;
}

static void announce_child(Birth birth)
{
    /* fork calls _Fork in newer libcs, and both are wrapped. */
    long pid = syscall(SYS_getpid);
    if (pid == announced_pid)
        return;
    announced_pid = pid;
    PROBE_SAY(PROBE_FORKED " %ld %ld %ld\n", checkpoint_take(), birth.parent, birth.ticket);
}

static long call_fork(OrigFn original)
{
    Birth birth = announce_fork();
    long result = 0;
    CALL_FN_W_v(result, original);
    if ((int)result == 0)
        announce_child(birth);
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
    Birth birth;
} ChildStart;

static int start_child(void *data)
{
    const ChildStart *start = data;
    announce_child(start->birth);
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
        start.birth = announce_fork();
        function = start_child;
        argument = &start;
    }
    long result = 0;
    CALL_FN_W_7W(result, original, function, stack, flags, argument, parent_tid, tls, child_tid);
    return result;
}
