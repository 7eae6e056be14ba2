/*
 * Reports through valgrind's log. Whether phases are wanted is settled when the library is built,
 * because one more variable in the environment would move the counts.
 */
#include "probe/cachegrind/checkpoint.h"
#include "probe/cachegrind/wrap.h"
#include "probe/send.h"

#include <sys/syscall.h>
#include <unistd.h>

bool report_wants_phases(void)
{
#ifdef PROBE_WANTS_PHASES
    return true;
#else
    return false;
#endif
}

__attribute__((constructor)) static void announce_program(void)
{
    PROBE_SAY(PROBE_LOADED " %s\n",
              report_wants_phases() && php_execute_script ? STAGE_STARTUP : "");
}

void report_phase_mark(const char *mark, bool is_begin __attribute__((unused)))
{
    long thread = syscall(SYS_gettid);
    PROBE_SAY(PROBE_MARK " %ld %ld %s\n", checkpoint_take(), thread, mark);
}

void report_other_mark(const char *mark)
{
    PROBE_SAY(PROBE_NOTE " %s\n", mark);
}

void report_stage(const char *stage)
{
    PROBE_SAY(PROBE_STAGE " %ld %s\n", checkpoint_take(), stage);
}
