#include "engine/system/clock_use.h"

#include "engine/core/channel.h"
#include "engine/core/text.h"
#include "paths/path_calls.h"

static uint64_t work;

static struct Use {
    EngineClockUse told;
    uint64_t work_at_start;
    uint64_t last;                  /* the work at the last reading, or 0 */
    uint64_t all_gaps, longest_gap; /* the work between readings */
} use;

void clock_use_note_work(uint64_t blocks_done)
{
    work = blocks_done;
}

static bool reads_clock(UInt number)
{
#ifdef __NR_time
    if (number == __NR_time)
        return true;
#endif
    return number == __NR_clock_gettime || number == __NR_gettimeofday;
}

static bool is_null_device(Addr address)
{
    char path[sizeof "/dev/null/"];
    read_string(address, path, sizeof path);
    return VG_STREQ(path, "/dev/null");
}

static bool has_effect(const SystemCall *call)
{
    enum { NR_IO_URING_SETUP = 425, CHANGING_FLAGS = VKI_O_ACCMODE | VKI_O_CREAT | VKI_O_TRUNC };
    static const UInt outward[] = {__NR_bind,   __NR_sendto, __NR_sendmsg, __NR_sendmmsg,
                                   __NR_kill,   __NR_fchmod, __NR_fchown,  __NR_shmat,
                                   __NR_msgsnd, __NR_msgrcv, __NR_mq_open, NR_IO_URING_SETUP};
    PathCall kind = path_call_find(call->number);
    if (kind.link == LINK_BY_OPEN_FLAGS)
        return (call->arguments[kind.flags_index] & CHANGING_FLAGS) &&
               !is_null_device(call->arguments[kind.flags_index - 1]);
    for (size_t i = 0; i < COUNT_OF(outward); i++)
        if (call->number == outward[i])
            return true;
    return kind.paths && !path_call_only_reads(call->number);
}

void clock_use_after_system_call(const SystemCall *call)
{
    if (sr_isError(call->result))
        return;
    if (!reads_clock(call->number)) {
        use.told.has_effects = use.told.has_effects || has_effect(call);
        return;
    }
    use.told.readings++;
    if (use.last != 0) {
        use.all_gaps += work - use.last;
        use.longest_gap = MAX(use.longest_gap, work - use.last);
    }
    use.last = work;
}

/* The longest gap is left out, as a program that times itself has one. */
void clock_use_send(void)
{
    enum { LEAST_SHARE = 10 };
    use.told.works_between_readings =
        (use.all_gaps - use.longest_gap) * LEAST_SHARE > work - use.work_at_start;
    if (use.told.readings > 0 || use.told.has_effects)
        channel_send(ENGINE_CLOCK_USE, &use.told, sizeof use.told, NULL);
    clock_use_restart();
}

void clock_use_restart(void)
{
    use = (struct Use){.work_at_start = work};
}
