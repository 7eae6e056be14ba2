#include "probe/native/php_trap.h"

#include "probe/breakpoint.h"
#include "probe/protocol.h"

#include <errno.h>
#include <stddef.h>

#ifdef BREAKPOINT

extern Code php_execute_script[] __attribute__((weak));
extern Code zend_eval_string_ex[] __attribute__((weak));
extern Code zend_execute_scripts[] __attribute__((weak));
extern Code php_request_shutdown[] __attribute__((weak));
extern Code php_request_startup[] __attribute__((weak));
extern Code php_module_shutdown[] __attribute__((weak));

enum { TRAP_COUNT = 6 };

static struct {
    Code *address;
    const char *name;
    PhpStage stage;
    Code original;
} traps[TRAP_COUNT] = {
    {php_execute_script, STAGE_SCRIPT, PHP_STAGE_SCRIPT, 0},
    {zend_eval_string_ex, STAGE_SCRIPT, PHP_STAGE_SCRIPT, 0},
    {zend_execute_scripts, STAGE_SCRIPT, PHP_STAGE_SCRIPT, 0},
    {php_request_shutdown, STAGE_SHUTDOWN, PHP_STAGE_SHUTDOWN, 0},
    {php_request_startup, STAGE_STARTUP, PHP_STAGE_STARTUP, 0},
    {php_module_shutdown, STAGE_END, PHP_STAGE_STARTUP, 0},
};

static StageHandler *on_stage;

/* Only the ways into the next stage have a breakpoint. */
static bool set_traps(PhpStage current)
{
    bool are_set = true;
    for (size_t i = 0; i < TRAP_COUNT; i++) {
        Code wanted = traps[i].original;
        if (php_stage_advance(&(PhpStage){current}, traps[i].stage))
            wanted = BREAKPOINT;
        are_set &= *traps[i].address == wanted || code_patch(traps[i].address, wanted);
    }
    return are_set;
}

static void on_trap(int number, siginfo_t *info __attribute__((unused)), void *context)
{
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;
    size_t hit = 0;
    while (hit < TRAP_COUNT &&
           (uintptr_t)traps[hit].address + TRAP_ADVANCE != (uintptr_t)registers->PROGRAM_COUNTER)
        hit++;
    if (hit == TRAP_COUNT) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    int saved_errno = errno;
    registers->PROGRAM_COUNTER -= TRAP_ADVANCE;
    set_traps(traps[hit].stage);
    on_stage(traps[hit].name);
    errno = saved_errno;
}

bool php_trap_stages(StageHandler *handler)
{
    for (size_t i = 0; i < TRAP_COUNT; i++)
        if (!traps[i].address)
            return false;
    on_stage = handler;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    for (size_t i = 0; i < TRAP_COUNT; i++)
        traps[i].original = *traps[i].address;
    return set_traps(PHP_STAGE_STARTUP);
}

#else

bool php_trap_stages(StageHandler *handler __attribute__((unused)))
{
    return false;
}

#endif
