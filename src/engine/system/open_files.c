#include "engine/system/open_files.h"

#include "engine/core/options.h"

extern Int VG_(fd_soft_limit), VG_(fd_hard_limit);

/* Valgrind puts its own descriptors just above the hard limit. */
enum { LOWEST_HARD_LIMIT = 16 };

void open_files_init(void)
{
    VG_(fd_soft_limit) = MIN(options.open_files, VG_(fd_hard_limit));
}

static void lower_hard_limit(UWord resource, Addr address)
{
    if (resource != VKI_RLIMIT_NOFILE || !address ||
        !VG_(am_is_valid_for_client)(address, sizeof(struct vki_rlimit), VKI_PROT_READ))
        return;
    const struct vki_rlimit *wanted = (const struct vki_rlimit *)address;
    if (wanted->rlim_cur <= wanted->rlim_max && wanted->rlim_max >= LOWEST_HARD_LIMIT &&
        wanted->rlim_max < (UWord)VG_(fd_hard_limit))
        VG_(fd_hard_limit) = (Int)wanted->rlim_max;
}

void open_files_before_system_call(const SystemCall *call)
{
    if (call->number == __NR_setrlimit)
        lower_hard_limit(call->arguments[0], call->arguments[1]);
    else if (call->number == __NR_prlimit64 &&
             (call->arguments[0] == 0 || call->arguments[0] == (UWord)VG_(getpid)()))
        lower_hard_limit(call->arguments[1], call->arguments[2]);
    else if (call->number == __NR_execve || call->number == __NR_execveat)
        options_pass_on_number("--engine-open-files=", (uint64_t)VG_(fd_soft_limit));
}
