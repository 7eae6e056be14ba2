#include "run/process/process.h"

#include "base/number.h"
#include "run/process/installed_files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first three are the Streams. */
enum { WATCH_CONTROL = STREAM_LOG + 1, WATCH_INTERRUPT, WATCH_COUNT };

enum { READ_SIZE = 1 << 16, LARGE_PIPE_SIZE = 1 << 20, LOG_PAUSE_MS = 2 };

typedef struct {
    const ProcessWatch *watch;
    ProcessOutcome *outcome;
    struct pollfd watched[WATCH_COUNT];
    size_t log_bytes; /* of the last read */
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
    char buffer[READ_SIZE];
    ssize_t got = read(running->watched[stream].fd, buffer, sizeof buffer);
    if (stream == STREAM_LOG)
        running->log_bytes = (size_t)MAX(got, 0);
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
            int64_t waited_us = running->watch->waited_us ? *running->watch->waited_us : 0;
            int64_t left_us = deadline + waited_us - g_get_monotonic_time();
            wait_ms = (int)CLAMP(left_us / 1000 + 1, 1, 60000);
            if (left_us <= 0)
                stop(running, STOP_TIMEOUT);
        }
        bool pauses = running->watch->lets_log_fill && running->log_bytes > 0 &&
                      running->log_bytes < READ_SIZE / 2;
        running->watched[STREAM_LOG].events = pauses ? 0 : POLLIN;
        running->log_bytes = 0;
        if (poll(running->watched, WATCH_COUNT, pauses ? LOG_PAUSE_MS : wait_ms) <= 0)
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

static bool open_channels(const ProcessSpec *spec, Channels *channels, GError **error)
{
    const char *input = spec->input;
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
        /* A timed run should not have to wait until benchcli gets a processor. */
        if (i == STDOUT_FILENO && spec->time_log)
            fcntl(pair[0], F_SETPIPE_SZ, LARGE_PIPE_SIZE);
    }
    return true;
}

/*
 * Slurm and systemd send SIGTERM to each process of a job, and may reach the benchmark just before
 * benchcli. That end is no result.
 */
static bool was_ended_with_us(int wait_status, const Interrupt *interrupt)
{
    enum { SHELL_SIGNAL_BASE = 128, GRACE_MS = 1000 };
    bool was_terminated = WIFSIGNALED(wait_status)
                              ? WTERMSIG(wait_status) == SIGTERM
                              : WEXITSTATUS(wait_status) == SHELL_SIGNAL_BASE + SIGTERM;
    struct pollfd request = {.fd = interrupt->event, .events = POLLIN};
    return was_terminated && TEMP_FAILURE_RETRY(poll(&request, 1, GRACE_MS)) > 0;
}

static bool follow(const Channels *channels, const ProcessWatch *watch, ProcessOutcome *outcome,
                   GError **error)
{
    Running running = {.watch = watch, .outcome = outcome};
    if (watch->lets_log_fill)
        fcntl(watch->log, F_SETPIPE_SZ, LARGE_PIPE_SIZE);
    Descriptor descriptors[WATCH_COUNT] = {channels->ours[1], channels->ours[2], watch->log,
                                           channels->ours[3], watch->interrupt->event};
    for (size_t i = 0; i < WATCH_COUNT; i++)
        running.watched[i] = (struct pollfd){.fd = descriptors[i], .events = POLLIN};
    watch_until_end(&running);
    if (recv(channels->ours[3], &outcome->end, sizeof outcome->end, MSG_WAITALL) !=
        sizeof outcome->end)
        return error_set(
            error, "the process that watches the benchmark could not start it, or was killed");
    if (outcome->stop == STOP_NONE && was_ended_with_us(outcome->end.wait_status, watch->interrupt))
        outcome->stop = STOP_INTERRUPT;
    errno = outcome->end.guard_error;
    return errno == 0 ||
           error_set_errno(error,
                           "only the engine can keep a benchmark out of the work tree on this "
                           "system, so pass --tool=engine; seccomp failed");
}

static char **supervisor_words(const char *path, const ProcessSpec *spec)
{
    g_autofree char *open_files =
        spec->open_files > 0 ? g_strdup_printf("%d", spec->open_files) : g_strdup("");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, path, spec->folder ? spec->folder : "",
                            spec->scratch ? spec->scratch : "", open_files,
                            spec->time_log ? spec->time_log : "",
                            number_plain(spec->guard_flags).text, NULL);
    if (spec->guarded)
        g_strv_builder_addv(words, (const char **)spec->guarded);
    g_strv_builder_add(words, "");
    g_strv_builder_addv(words, (const char **)spec->words);
    return g_strv_builder_end(words);
}

static char **shield_variables(char *const *environment)
{
    char **shielded = g_new0(char *, g_strv_length((char **)environment) + 1);
    for (size_t i = 0; environment[i]; i++)
        shielded[i] = g_strconcat(SUPERVISOR_SHIELD, environment[i], NULL);
    return shielded;
}

static bool start_supervisor(const ProcessSpec *spec, const Descriptor streams[4], pid_t *pid,
                             GError **error)
{
    g_autofree char *path = installed_file_find("benchcli-supervisor", error);
    if (!path)
        return false;
    g_auto(GStrv) words = supervisor_words(path, spec);
    g_auto(GStrv) variables = shield_variables(spec->environment);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i <= SUPERVISOR_CONTROL; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    sigset_t signals;
    sigfillset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawn(pid, path, &actions, &attributes, words, variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure != 0)
        return error_set_errno(error, "cannot start %s", path);
    return true;
}

bool process_run(const ProcessSpec *spec, const ProcessWatch *watch, ProcessOutcome *outcome,
                 GError **error)
{
    *outcome = (ProcessOutcome){0};
    Channels channels;
    pid_t supervisor = -1;
    bool has_started = open_channels(spec, &channels, error) &&
                       start_supervisor(spec, channels.theirs, &supervisor, error);
    close_all(channels.theirs);
    bool followed = has_started && follow(&channels, watch, outcome, error);
    close_all(channels.ours);
    if (has_started)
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

/* GLib's own count ignores the affinity that taskset, cpusets and Slurm give. */
int64_t count_usable_processors(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable)
                                                             : (int)g_get_num_processors();
}
