#include "run/process.h"

#include "run/interrupt.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first three are the Streams. */
enum { WATCH_CONTROL = STREAM_LOG + 1, WATCH_INTERRUPT, WATCH_COUNT };

typedef struct {
    const ProcessWatch *watch;
    ProcessOutcome *outcome;
    struct pollfd watched[WATCH_COUNT];
} Running;

static void stop(Running *running, StopReason reason)
{
    if (running->outcome->stop != STOP_NONE)
        return;
    running->outcome->stop = reason;
    running->watched[WATCH_INTERRUPT].fd = -1;
    send(running->watched[WATCH_CONTROL].fd, "k", 1, MSG_NOSIGNAL);
}

static bool pass_on(Running *running, Stream stream)
{
    char buffer[1 << 16];
    ssize_t got = read(running->watched[stream].fd, buffer, sizeof buffer);
    if (got == 0)
        running->watched[stream].fd = -1;
    if (got > 0 &&
        !running->watch->receive(stream, (Slice){buffer, (size_t)got}, running->watch->context))
        stop(running, STOP_RECEIVER);
    return got > 0;
}

static void watch_until_end(Running *running)
{
    int64_t deadline = g_get_monotonic_time() + running->watch->timeout_us;
    while (!running->watched[WATCH_CONTROL].revents) {
        int wait_ms = -1;
        if (running->watch->timeout_us > 0 && running->outcome->stop == STOP_NONE) {
            int64_t left_us = deadline - g_get_monotonic_time();
            wait_ms = (int)CLAMP(left_us / 1000 + 1, 1, 60000);
            if (left_us <= 0)
                stop(running, STOP_TIMEOUT);
        }
        if (poll(running->watched, WATCH_COUNT, wait_ms) <= 0)
            continue;
        for (Stream stream = STREAM_OUTPUT; stream <= STREAM_LOG; stream++)
            if (running->watched[stream].revents)
                pass_on(running, stream);
        if (running->watched[WATCH_INTERRUPT].revents && !running->watched[WATCH_CONTROL].revents)
            stop(running, STOP_INTERRUPT);
    }
    for (Stream stream = STREAM_OUTPUT; stream <= STREAM_LOG; stream++)
        while (running->watched[stream].fd >= 0 && pass_on(running, stream))
            ;
}

/* Both ends of stdin, stdout, stderr and the control socket; ours first. */
typedef struct {
    Descriptor ours[4];
    Descriptor theirs[4];
} Channels;

static void close_all(Descriptor descriptors[4])
{
    for (size_t i = 0; i < 4; i++)
        descriptor_close(&descriptors[i]);
}

static bool open_channels(const char *input, Channels *channels, GError **error)
{
    *channels = (Channels){{-1, -1, -1, -1}, {open(input, O_RDONLY | O_CLOEXEC), -1, -1, -1}};
    if (channels->theirs[0] < 0)
        return error_set_errno(error, "cannot read %s", input);
    for (size_t i = 1; i < 4; i++) {
        Descriptor pair[2];
        if (i < 3 ? pipe2(pair, O_CLOEXEC)
                  : socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
            return error_set_errno(error, "cannot make a pipe");
        channels->ours[i] = pair[0];
        channels->theirs[i] = pair[1];
        if (i < 3)
            fcntl(pair[0], F_SETFL, O_NONBLOCK);
    }
    return true;
}

static bool follow(const Channels *channels, const ProcessWatch *watch, ProcessOutcome *outcome,
                   GError **error)
{
    Running running = {watch, outcome, {{0}}};
    Descriptor descriptors[WATCH_COUNT] = {channels->ours[1], channels->ours[2], watch->log,
                                           channels->ours[3], interrupt_descriptor()};
    for (size_t i = 0; i < WATCH_COUNT; i++)
        running.watched[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    watch_until_end(&running);
    return recv(channels->ours[3], &outcome->end, sizeof outcome->end, MSG_WAITALL) ==
               sizeof outcome->end ||
           error_set(error,
                     "the process that watches the benchmark could not start it, or was killed");
}

bool process_run(const ProcessSpec *spec, const ProcessWatch *watch, ProcessOutcome *outcome,
                 GError **error)
{
    *outcome = (ProcessOutcome){0};
    Channels channels;
    pid_t supervisor = -1;
    if (open_channels(spec->input, &channels, error) && (supervisor = fork()) < 0)
        error_set_errno(error, "cannot start a process");
    if (supervisor == 0)
        supervisor_run(spec, channels.theirs);
    close_all(channels.theirs);
    bool followed = supervisor > 0 && follow(&channels, watch, outcome, error);
    close_all(channels.ours);
    if (supervisor > 0)
        waitpid(supervisor, NULL, 0);
    return followed;
}

char *process_describe_status(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return g_strdup_printf("exited with status %d", WEXITSTATUS(wait_status));
    const char *name = sigabbrev_np(WTERMSIG(wait_status));
    return name ? g_strdup_printf("was killed by SIG%s", name)
                : g_strdup_printf("was killed by signal %d", WTERMSIG(wait_status));
}
