/*
 * Sends marks through valgrind's log. Whether phases are wanted is settled when the library is
 * built, because one more variable in the environment would move the counts.
 */
#include "probe/cachegrind/checkpoint.h"
#include "probe/cachegrind/wrap.h"
#include "probe/send.h"

#include <sys/syscall.h>
#include <unistd.h>

/* Present only in PHP. */
extern char php_execute_script[] __attribute__((weak));

bool probe_wants_phases(void)
{
#ifdef PROBE_WANTS_PHASES
    return true;
#else
    return false;
#endif
}

__attribute__((constructor)) static void announce_program(void)
{
    PROBE_SEND(PROBE_LOADED " %s\n",
               probe_wants_phases() && php_execute_script ? STAGE_STARTUP : "");
}

void send_phase_mark(const char *mark, bool is_begin __attribute__((unused)))
{
    long thread = syscall(SYS_gettid);
    PROBE_SEND(PROBE_MARK " %ld %ld %s\n", checkpoint_take(), thread, mark);
}

void send_other_mark(const char *mark)
{
    PROBE_SEND(PROBE_NOTE " %s\n", mark);
}

void send_stage(const char *stage)
{
    PROBE_SEND(PROBE_STAGE " %ld %s\n", checkpoint_take(), stage);
}
