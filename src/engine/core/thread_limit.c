#include "engine/core/thread_limit.h"

#include "engine/core/pages.h"

size_t thread_limit;

static uint8_t *records;
static size_t record_size;

/* Record 0 is never used, and record 1 is the first thread's. */
static UInt ready_count = 2;

/* Under a limit on its address space, a program has no room for the stacks of so many threads. */
void thread_limit_init(void)
{
    enum { VALGRINDS_DEFAULT = 500 };
    thread_limit = MAX(pages_scale_limit(VG_N_THREADS), MIN(VG_N_THREADS, VALGRINDS_DEFAULT));
    VG_N_THREADS = (UInt)thread_limit;
}

WRAPPER(void *, vgPlain_arena_memalign,
        (Int arena, const HChar *purpose, SizeT alignment, SizeT size))
{
    if (!VG_STREQ(purpose, "init_Threads"))
        return __real_vgPlain_arena_memalign(arena, purpose, alignment, size);
    record_size = size / thread_limit;
    return records = pages_allocate(size);
}

WRAPPER(ThreadId, vgPlain_scheduler_init_phase1, (void))
{
    VG_N_THREADS = ready_count;
    ThreadId first = __real_vgPlain_scheduler_init_phase1();
    tl_assert(*(const ThreadId *)(records + first * record_size) == first);
    return first;
}

/* The first one makes a table by thread, before the engine sees the call. */
WRAPPER(void, vgPlain_client_syscall, (ThreadId thread, UInt reason))
{
    static bool has_table;
    if (!has_table)
        VG_N_THREADS = (UInt)thread_limit;
    has_table = true;
    __real_vgPlain_client_syscall(thread, reason);
}

/* A record starts with its id and its status, which is 0 once the thread has wholly ended. */
static bool has_free_record(void)
{
    for (UInt id = 1; id < ready_count; id++)
        if (((const UInt *)(records + id * record_size))[1] == 0)
            return true;
    return false;
}

/* A new record is like the unused one, apart from its id. */
void thread_limit_before_system_call(const SystemCall *call)
{
    if (call->number == __NR_clone && (call->arguments[0] & VKI_CLONE_VM) &&
        ready_count < thread_limit && !has_free_record()) {
        uint8_t *record = records + ready_count * record_size;
        copy_bytes(record, records, record_size);
        *(ThreadId *)record = ready_count++;
    }
    VG_N_THREADS = ready_count;
}
