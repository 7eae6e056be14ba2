#include "probe/native/php_trap.h"

#include "probe/protocol.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __x86_64__

extern char php_execute_script[] __attribute__((weak));
extern char zend_eval_string_ex[] __attribute__((weak));
extern char php_request_shutdown[] __attribute__((weak));

enum { TRAP_COUNT = 3, BREAKPOINT = 0xcc };

static struct {
    char *address;
    const char *stage;
    char original;
} traps[TRAP_COUNT] = {
    {php_execute_script, STAGE_SCRIPT, 0},
    {zend_eval_string_ex, STAGE_SCRIPT, 0},
    {php_request_shutdown, STAGE_SHUTDOWN, 0},
};

static StageHandler *on_stage;

static bool patch(char *address, char byte)
{
    char *page = address - (uintptr_t)address % (uintptr_t)getpagesize();
    if (mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    *address = byte;
    mprotect(page, 1, PROT_READ | PROT_EXEC);
    return true;
}

static void on_trap(int number, siginfo_t *info __attribute__((unused)), void *context)
{
    greg_t *next_instruction = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    size_t hit = 0;
    while (hit < TRAP_COUNT && (greg_t)traps[hit].address + 1 != *next_instruction)
        hit++;
    if (hit == TRAP_COUNT) {
        signal(number, SIG_DFL);
        raise(number);
        return;
    }
    int saved_errno = errno;
    --*next_instruction;
    /* The earlier traps are no longer needed, and nor is the other way into the script. */
    for (size_t i = 0; i < TRAP_COUNT; i++)
        if (i <= hit || traps[i].stage == traps[hit].stage)
            patch(traps[i].address, traps[i].original);
    on_stage(traps[hit].stage);
    errno = saved_errno;
}

bool php_trap_stages(StageHandler *handler)
{
    for (size_t i = 0; i < TRAP_COUNT; i++)
        if (!traps[i].address)
            return false;
    on_stage = handler;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    for (size_t i = 0; i < TRAP_COUNT; i++) {
        traps[i].original = *traps[i].address;
        if (!patch(traps[i].address, (char)BREAKPOINT))
            return false;
    }
    return true;
}

#else

bool php_trap_stages(StageHandler *handler __attribute__((unused)))
{
    return false;
}

#endif
