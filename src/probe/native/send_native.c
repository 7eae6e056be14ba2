/* Sends the marks of a native run, with readings of time and memory. */
#include "probe/interpose.h"
#include "probe/native/php_trap.h"
#include "probe/number.h"
#include "probe/protocol.h"
#include "probe/send.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MESSAGE_SIZE = 512 };

typedef struct {
    char text[128];
} Reading;

static bool has_started;
static bool wants_phases;
static char log_path[PATH_MAX];
static _Thread_local long parent, fork_id;

/* The log is opened for each message, so the benchmark can never close it or write to it. */
__attribute__((format(printf, 1, 2))) static bool send_message(const char *format, ...)
{
    int saved_errno = errno;
    char line[MESSAGE_SIZE];
    size_t length = (size_t)sprintf(line, "**%d** " PROBE_PREFIX, getpid());
    va_list arguments;
    va_start(arguments, format);
    length += (size_t)vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    int log = (int)TEMP_FAILURE_RETRY(open(log_path, O_WRONLY | O_CLOEXEC));
    bool is_sent = log >= 0 && TEMP_FAILURE_RETRY(write(log, line, length)) > 0;
    close(log);
    errno = saved_errno;
    return is_sent || !*log_path;
}

/* Reads the peak and starts a new one. Gives -1 where the kernel does not allow both. */
static long take_peak_kb(void)
{
    char status[4096] = "";
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, "VmHWM:") : NULL;
    close(file);
    file = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    bool is_reset = write(file, "5", 1) == 1;
    close(file);
    return line && is_reset ? (long)probe_read_number(line + strlen("VmHWM:")) : -1;
}

static long clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* The peak takes longest to read, so that is done on the outside of a phase. */
static Reading take_reading(bool is_begin)
{
    int saved_errno = errno;
    long peak = wants_phases && is_begin ? take_peak_kb() : 0;
    long now = clock_us(CLOCK_MONOTONIC);
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    long cpu = clock_us(CLOCK_PROCESS_CPUTIME_ID) +
               (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000000 +
               children.ru_utime.tv_usec + children.ru_stime.tv_usec;
    if (wants_phases && !is_begin)
        peak = take_peak_kb();
    Reading reading;
    snprintf(reading.text, sizeof reading.text, "%d %ld %ld %ld %ld", getppid(), now, cpu, peak,
             children.ru_maxrss);
    errno = saved_errno;
    return reading;
}

static void before_fork(void)
{
    static long last_fork_id;
    parent = getpid();
    fork_id = __atomic_add_fetch(&last_fork_id, 1, __ATOMIC_RELAXED);
    send_message(PROBE_FORKING " %s %ld\n", take_reading(false).text, fork_id);
}

static void in_child(void)
{
    send_message(PROBE_FORKED " %s %ld %ld\n", take_reading(false).text, parent, fork_id);
}

/* Linking pthread_atfork would need a symbol of glibc's, and the library must also load under musl.
 */
static void watch_forks(void)
{
    int (*register_handlers)(void (*)(void), void (*)(void), void (*)(void), void *);
    *(void **)&register_handlers = dlsym(RTLD_DEFAULT, "__register_atfork");
    if (register_handlers)
        register_handlers(before_fork, NULL, in_child, NULL);
    else
        NEXT(pthread_atfork)(before_fork, NULL, in_child);
}

/* Also called on demand, as another library's constructor may make a mark before this one runs. */
__attribute__((constructor)) static void start(void)
{
    if (has_started)
        return;
    has_started = true;
    const char *path = getenv(PROBE_LOG_VARIABLE);
    snprintf(log_path, sizeof log_path, "%s", path ? path : "");
    wants_phases = getenv(PROBE_PHASES_VARIABLE) != NULL;
    send_message(PROBE_LOADED " %s %s\n", take_reading(false).text,
                 wants_phases && php_trap_stages(send_stage) ? STAGE_STARTUP : "");
    if (wants_phases)
        watch_forks();
}

bool probe_wants_phases(void)
{
    start();
    return wants_phases;
}

/* A lost mark would leave a wrong number, so the run fails instead. */
static void abort_unless(bool is_sent)
{
    if (is_sent)
        return;
    dprintf(STDERR_FILENO, "benchcli cannot be told of a mark; has the benchmark changed its user "
                           "or root, or run out of descriptors?\n");
    abort();
}

void send_phase_mark(const char *mark, bool is_begin)
{
    abort_unless(
        send_message(PROBE_MARK " %s %d %s\n", take_reading(is_begin).text, gettid(), mark));
}

void send_other_mark(const char *mark)
{
    start();
    abort_unless(send_message(PROBE_NOTE " %s\n", mark));
}

void send_stage(const char *stage)
{
    abort_unless(send_message(PROBE_STAGE " %s %s\n", take_reading(false).text, stage));
}

static void send_leaving(const char *verb)
{
    if (wants_phases)
        send_message("%s %s\n", verb, take_reading(false).text);
}

__attribute__((destructor)) static void finish(void)
{
    send_leaving(PROBE_EXIT);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
EXPORTED void _exit(int status)
{
    finish();
    _Exit(status);
}

EXPORTED int execve(const char *path, char *const arguments[], char *const variables[])
{
    send_leaving(PROBE_EXEC);
    return NEXT(execve)(path, arguments, variables);
}

EXPORTED int execvp(const char *name, char *const arguments[])
{
    send_leaving(PROBE_EXEC);
    return NEXT(execvp)(name, arguments);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
