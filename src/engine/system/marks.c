#include "engine/system/marks.h"

#include "engine/core/channel.h"
#include "engine/core/loaded_code.h"
#include "engine/core/options.h"
#include "engine/core/text.h"
#include "engine/core/thread_numbers.h"
#include "engine/profile/profile.h"
#include "engine/system/path_arguments.h"
#include "engine/system/threads.h"
#include "engine/system/timer.h"
#include "paths/path_calls.h"
#include "probe/protocol.h"

/*
 * Go moves a goroutine from thread to thread. It keeps the running one in a register, and its
 * record starts with the bounds of its stack, whose size is a power of two.
 */
static Addr find_goroutine(ThreadId thread)
{
    enum { SMALLEST_STACK = 2048 };
    Addr record = guest_read(thread, GUEST_GOROUTINE);
    if (record % sizeof(Addr) != 0 || !is_readable(record, 2 * sizeof(Addr)))
        return 0;
    Addr low = ((const Addr *)record)[0];
    Addr size = ((const Addr *)record)[1] - low;
    bool is_stack = size >= SMALLEST_STACK && (size & (size - 1)) == 0 &&
                    low % SMALLEST_STACK == 0 && VG_(get_SP)(thread) - low < size;
    return is_stack ? record : 0;
}

static bool check_path(ThreadId thread, Addr address, bool is_system_call)
{
    char path[sizeof MARK_PREFIX + MARK_SIZE];
    read_string(address, path, sizeof path);
    if (!skip_prefix(path, MARK_PREFIX))
        return false;
    const char *mark = path + sizeof MARK_PREFIX - 1;
    if (options.timer != TIMER_NONE &&
        (VG_STREQ(mark, "timer/start") || VG_STREQ(mark, "timer/stop"))) {
        timer_set_running(VG_STREQ(mark, "timer/start"));
    } else if (!skip_prefix(mark, "begin/") && !skip_prefix(mark, "end/")) {
        uint64_t number = thread_numbers_find(thread);
        channel_send(ENGINE_OTHER_MARK, &number, sizeof number, mark);
    } else if (options.wants_phases) {
        profile_send();
        EngineReading reading = threads_read_for_mark(thread);
        reading.goroutine = is_system_call ? find_goroutine(thread) : 0;
        channel_send(ENGINE_PHASE_MARK, &reading, sizeof reading, mark);
    }
    return true;
}

/*
 * A check that does not follow links is no mark. Those are how PHP and others walk along a path
 * before they use it, part by part.
 */
static Addr find_checked_path(const SystemCall *call)
{
    UInt number = call->number;
    return path_call_is_check(number) && path_arguments_follows_link(number, call->arguments)
               ? call->arguments[path_arguments_first(number)]
               : 0;
}

bool marks_is_file_check(const SystemCall *call)
{
    return find_checked_path(call) != 0;
}

/* After ENOSYS or EPERM, a library tries the same check again with an older system call. */
bool marks_after_system_call(const SystemCall *call)
{
    Addr path = find_checked_path(call);
    return path && sr_isError(call->result) && sr_Err(call->result) != VKI_ENOSYS &&
           sr_Err(call->result) != VKI_EPERM && check_path(call->thread, path, true);
}

static void check_variable(GuestState *guest)
{
    check_path(VG_(get_running_tid)(), *guest_argument(guest, 0), false);
}

void marks_init(void)
{
    /* A getenv that stands in front of libc's would make each mark twice. */
    static const NamedHook hooks[] = {HOOK("getenv", check_variable), {0}};
    static const HookSet set = {LIBC_FUNCTION, hooks, NULL};
    loaded_code_watch(&set);
}
