#include "engine/marks.h"

#include "engine/channel.h"
#include "engine/options.h"
#include "engine/threads.h"
#include "probe/protocol.h"

enum { DOES_NOT_FOLLOW_LINKS = 0x100 };

static bool is_readable(Addr address, size_t size)
{
    return VG_(am_is_valid_for_client)(address, size, VKI_PROT_READ);
}

static bool starts_with(const char *text, const char *prefix)
{
    while (*prefix && *prefix == *text)
        prefix++, text++;
    return !*prefix;
}

/* Copies as much of the program's string as fits and can be read. */
static void read_string(Addr address, char *text, size_t size)
{
    size_t length = 0;
    for (; length < size - 1; length++, address++) {
        if ((length == 0 || address % VKI_PAGE_SIZE == 0) && !is_readable(address, 1))
            break;
        if (!(text[length] = *(const char *)address))
            break;
    }
    text[length] = '\0';
}

/*
 * Go moves a goroutine from thread to thread. It keeps the running one in R14, and its record
 * starts with the bounds of its stack, whose size is a power of two.
 */
static Addr find_goroutine(ThreadId thread)
{
    enum { SMALLEST_STACK = 2048 };
    Addr record = 0;
    VG_(get_shadow_regs_area)(thread, (UChar *)&record, 0, GUEST_OFFSET(guest_R14), sizeof record);
    if (record % sizeof(Addr) != 0 || !is_readable(record, 2 * sizeof(Addr)))
        return 0;
    Addr low = ((const Addr *)record)[0];
    Addr size = ((const Addr *)record)[1] - low;
    bool is_stack = size >= SMALLEST_STACK && (size & (size - 1)) == 0 &&
                    low % SMALLEST_STACK == 0 && VG_(get_SP)(thread) - low < size;
    return is_stack ? record : 0;
}

static void check_path(ThreadId thread, Addr address, bool is_system_call)
{
    char path[sizeof MARK_PREFIX + MARK_SIZE];
    read_string(address, path, sizeof path);
    if (!starts_with(path, MARK_PREFIX))
        return;
    const char *mark = path + sizeof MARK_PREFIX - 1;
    if (!starts_with(mark, "begin/") && !starts_with(mark, "end/")) {
        uint64_t number = threads_number(thread);
        channel_send(ENGINE_OTHER_MARK, &number, sizeof number, mark);
    } else if (options.wants_phases) {
        EngineReading reading = threads_read_for_mark(thread);
        reading.goroutine = is_system_call ? find_goroutine(thread) : 0;
        channel_send(ENGINE_PHASE_MARK, &reading, sizeof reading, mark);
    }
}

/*
 * A check that does not follow links is no mark. Those are how PHP and others walk along a path
 * before they use it, part by part.
 */
static Addr find_checked_path(UInt number, const UWord *arguments)
{
    switch (number) {
    case __NR_access:
    case __NR_stat:
        return arguments[0];
    case __NR_faccessat:
    case __NR_faccessat2:
        return arguments[1];
    case __NR_newfstatat:
        return arguments[3] & DOES_NOT_FOLLOW_LINKS ? 0 : arguments[1];
    case __NR_statx:
        return arguments[2] & DOES_NOT_FOLLOW_LINKS ? 0 : arguments[1];
    default:
        return 0;
    }
}

bool marks_is_file_check(UInt number, const UWord *arguments)
{
    return find_checked_path(number, arguments) != 0;
}

/* After ENOSYS or EPERM, a library tries the same check again with an older system call. */
void marks_check_system_call(ThreadId thread, UInt number, const UWord *arguments, SysRes result)
{
    Addr path = find_checked_path(number, arguments);
    if (path && sr_isError(result) && sr_Err(result) != VKI_ENOSYS && sr_Err(result) != VKI_EPERM)
        check_path(thread, path, true);
}

void marks_check_variable(Addr name)
{
    check_path(VG_(get_running_tid)(), name, false);
}

static void send_stage(const char *stage)
{
    EngineReading reading = threads_read(VG_(get_running_tid)());
    channel_send(ENGINE_STAGE, &reading, sizeof reading, stage);
}

void marks_enter_script(Addr unused UNUSED)
{
    static bool has_entered;
    if (!has_entered)
        send_stage(STAGE_SCRIPT);
    has_entered = true;
}

void marks_enter_shutdown(Addr unused UNUSED)
{
    send_stage(STAGE_SHUTDOWN);
}
