#include "engine/system/signals.h"

#include "engine/core/options.h"

static bool is_in_exec;
static uint64_t programs_mask;

/* Returns the former mask. */
static uint64_t set_mask(ThreadId thread, uint64_t mask)
{
    vki_sigset_t new_set = {{mask}};
    vki_sigset_t old_set = {{0}};
    VG_(do_sys_sigprocmask)(thread, VKI_SIG_SETMASK, &new_set, &old_set);
    return old_set.sig[0];
}

/* An exec calls this until no signal is left. */
WRAPPER(Int, vgPlain_sigtimedwait_zero, (const vki_sigset_t *set, vki_siginfo_t *found))
{
    return is_in_exec ? 0 : __real_vgPlain_sigtimedwait_zero(set, found);
}

void signals_before_exec(ThreadId thread)
{
    is_in_exec = true;
    programs_mask = set_mask(thread, UINT64_MAX);
    options_pass_on_number("--engine-signal-mask=", programs_mask);
}

void signals_after_failed_exec(ThreadId thread)
{
    is_in_exec = false;
    set_mask(thread, programs_mask);
}

void signals_start_program(ThreadId thread)
{
    set_mask(thread, options.signal_mask);
}
