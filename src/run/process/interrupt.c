#include "run/process/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

static Descriptor event = -1;
static atomic_bool requested;
static atomic_int received;

void interrupt_request(void)
{
    requested = true;
    eventfd_write(event, 1);
}

static void handle(int number)
{
    int saved_errno = errno;
    received = number;
    interrupt_request();
    errno = saved_errno;
}

bool interrupt_install(GError **error)
{
    event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (event < 0)
        return error_set_errno(error, "cannot watch for signals");
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Under nohup, the run is meant to go on. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
    /* A closed pipe becomes a write error, so that the runs are ended in order. */
    signal(SIGPIPE, SIG_IGN);
    return true;
}

Descriptor interrupt_descriptor(void)
{
    return event;
}

bool interrupt_is_requested(void)
{
    return requested;
}

int interrupt_signal(void)
{
    return received;
}
