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
extern char zend_execute_scripts[] __attribute__((weak));
extern char php_request_shutdown[] __attribute__((weak));
extern char php_request_startup[] __attribute__((weak));

enum { TRAP_COUNT = 5, BREAKPOINT = 0xcc };

static struct {
    char *address;
    PhpStage stage;
    char original;
} traps[TRAP_COUNT] = {
    {php_execute_script, PHP_STAGE_SCRIPT, 0},   {zend_eval_string_ex, PHP_STAGE_SCRIPT, 0},
    {zend_execute_scripts, PHP_STAGE_SCRIPT, 0}, {php_request_shutdown, PHP_STAGE_SHUTDOWN, 0},
    {php_request_startup, PHP_STAGE_STARTUP, 0},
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

/* Only the ways into the next stage have a breakpoint. */
static bool set_traps(PhpStage current)
{
    bool are_set = true;
    for (size_t i = 0; i < TRAP_COUNT; i++) {
        char wanted = traps[i].original;
        if (php_stage_advance(&(PhpStage){current}, traps[i].stage))
            wanted = (char)BREAKPOINT;
        are_set &= *traps[i].address == wanted || patch(traps[i].address, wanted);
    }
    return are_set;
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
    static const char *const names[] = {PHP_STAGE_NAMES};
    set_traps(traps[hit].stage);
    on_stage(names[traps[hit].stage]);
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
