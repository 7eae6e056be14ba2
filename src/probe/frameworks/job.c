#include "probe/frameworks/job.h"

#include "probe/number.h"
#include "probe/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Job job;

void job_set_timer(bool runs)
{
    int saved_errno = errno;
    (void)!access(runs ? MARK_PREFIX "timer/start" : MARK_PREFIX "timer/stop", F_OK);
    errno = saved_errno;
}

void job_fail(const char *message)
{
    fflush(stdout);
    dprintf(STDERR_FILENO, "%s\n", message);
    _exit(EXIT_FAILURE);
}

/* The programs that a benchmark starts are left alone. */
__attribute__((constructor)) static void start(void)
{
    const char *text = getenv(PROBE_JOB_VARIABLE);
    if (!text || !strchr(text, ' '))
        return;
    job = (Job){probe_read_number(strchr(text, ' ')), probe_read_number(strrchr(text, ' '))};
    bool is_catch2 = strncmp(text, JOB_CATCH2, strlen(JOB_CATCH2)) == 0;
    unsetenv(PROBE_JOB_VARIABLE);
    if (is_catch2)
        catch2_take_charge();
    else
        criterion_take_charge();
}
