#include "engine/system/spawn.h"

/* More than the frame of posix_spawn takes. */
enum { MOST_BYTES = 4096 };

/* In memory that the parent and the child do share. */
typedef struct {
    int parent;
    Addr start;
    size_t size;
    uint8_t before[MOST_BYTES], after[MOST_BYTES];
} Frames;

static Frames *frames;

/* The parent waits until such a child has run a program or has ended. */
static bool is_spawn(const SystemCall *call)
{
    enum { FLAGS = VKI_CLONE_VM | VKI_CLONE_VFORK };
    bool has_own_stack = call->arguments[1] != 0;
    return call->number == __NR_clone && (call->arguments[0] & FLAGS) == FLAGS && has_own_stack;
}

void spawn_before_system_call(const SystemCall *call)
{
    if (!is_spawn(call))
        return;
    /* The kernel picks a place above all that valgrind manages. */
    SysRes made = SYSTEM_CALL(__NR_mmap, 0, sizeof *frames, VKI_PROT_READ | VKI_PROT_WRITE,
                              VKI_MAP_SHARED | VKI_MAP_ANONYMOUS, (UWord)-1);
    frames = sr_isError(made) ? NULL : (Frames *)sr_Res(made);
    if (!frames)
        return;
    frames->parent = VG_(getpid)();
    frames->start = VG_(get_SP)(call->thread);
    frames->size =
        MIN(sizeof frames->before, VG_(am_find_nsegment)(frames->start)->end + 1 - frames->start);
    copy_bytes(frames->before, (const void *)frames->start, frames->size);
    copy_bytes(frames->after, frames->before, frames->size);
}

void spawn_after_system_call(const SystemCall *call)
{
    if (!frames || !is_spawn(call) || frames->parent != VG_(getpid)())
        return;
    /* A system call of another thread may have written to the other bytes meanwhile. */
    for (size_t i = 0; i < frames->size; i++)
        if (frames->after[i] != frames->before[i])
            ((uint8_t *)frames->start)[i] = frames->after[i];
    SYSTEM_CALL(__NR_munmap, (Addr)frames, sizeof *frames);
    frames = NULL;
}

void spawn_end_process(void)
{
    if (frames && frames->parent == VG_(getppid)())
        copy_bytes(frames->after, (const void *)frames->start, frames->size);
}
