#include "engine/core/stack_limit.h"

extern struct vki_rlimit VG_(client_rlimit_stack);

/* The addresses of the whole stack are reserved, so none is unlimited. */
#define LARGEST_STACK (4UL << 30)

enum { FIRST_THREAD = 1 };

static Addr lowest, top;

static void follow_limit(void)
{
    Addr wanted = top - VG_PGROUNDUP(MIN(VG_(client_rlimit_stack).rlim_cur, LARGEST_STACK));
    const NSegment *unused = VG_(am_find_nsegment)(lowest);
    if (wanted >= lowest || !unused || unused->kind != SkResvn)
        return;
    size_t size = unused->end + 1 - wanted;
    /* The first reservation only makes sure of the room. A stack grows into a single one. */
    if (!VG_(am_create_reservation)(wanted, lowest - wanted, SmFixed, 0))
        return;
    VG_(am_notify_munmap)(wanted, size);
    VG_(am_create_reservation)(wanted, size, SmUpper, 0);
    lowest = wanted;
}

void stack_limit_init(void)
{
    const NSegment *used = VG_(am_find_nsegment)((Addr)VG_(client_envp));
    top = used->end + 1;
    lowest = VG_(am_find_nsegment)(used->start - 1)->start;
    follow_limit();
}

void stack_limit_after_system_call(const SystemCall *call)
{
    if (call->number == __NR_setrlimit || call->number == __NR_prlimit64)
        follow_limit();
}

void stack_limit_before_exec(void)
{
    VG_(setrlimit)(VKI_RLIMIT_STACK, &VG_(client_rlimit_stack));
}

size_t stack_limit_of(ThreadId thread)
{
    return thread == FIRST_THREAD ? top - lowest : VG_(thread_get_stack_size)(thread);
}
