#include "run/process/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

/* A signal handler gets no context, so these two cannot live in the Interrupt. */
static Interrupt *watcher;
static struct sigaction former_actions[G_N_ELEMENTS(signals)];

void interrupt_request(Interrupt *interrupt)
{
    interrupt->is_requested = true;
    eventfd_write(interrupt->event, 1);
}

static void handle(int number)
{
    int saved_errno = errno;
    watcher->signal = number;
    interrupt_request(watcher);
    errno = saved_errno;
}

static void catch_signals(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        sigaction(signals[i], NULL, &former_actions[i]);
        /*
         * Under nohup the runs go on. A closed pipe becomes a write error, which ends them in
         * order.
         */
        bool is_ignored = signals[i] == SIGPIPE ||
                          (signals[i] == SIGHUP && former_actions[i].sa_handler == SIG_IGN);
        struct sigaction action = {.sa_handler = is_ignored ? SIG_IGN : handle,
                                   .sa_flags = SA_RESTART};
        sigaction(signals[i], &action, NULL);
    }
}

bool interrupt_watch(Interrupt *interrupt, GError **error)
{
    if (watcher == interrupt) {
        eventfd_read(interrupt->event, &(eventfd_t){0});
        interrupt->is_requested = false;
        if (interrupt->signal != 0)
            interrupt_request(interrupt);
        return true;
    }
    interrupt->event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (interrupt->event < 0)
        return error_set_errno(error, "cannot watch for signals");
    watcher = interrupt;
    catch_signals();
    return true;
}

void interrupt_clear(Interrupt *interrupt)
{
    if (watcher != interrupt)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &former_actions[i], NULL);
    watcher = NULL;
    close(interrupt->event);
    interrupt->event = -1;
}
