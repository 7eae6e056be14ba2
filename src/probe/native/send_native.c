/* Sends the marks of a native run, with readings of time and memory. */
#include "probe/interpose.h"
#include "probe/native/php_trap.h"
#include "probe/number.h"
#include "probe/protocol.h"
#include "probe/send.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MESSAGE_SIZE = 512 };

typedef struct {
    char text[128];
} Reading;

static bool has_started;
static struct {
    bool counters, marks, peaks, stages, requests, timer;
    bool readings; /* for any of the last four */
} wants;
static char log_path[PATH_MAX];
static long known_switches = -1;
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

static void send_thread(int folder, const char *id)
{
    char path[NAME_MAX + sizeof "/schedstat"];
    char times[80] = "";
    snprintf(path, sizeof path, "%s/schedstat", id);
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    if (read(file, times, sizeof times - 1) > 0)
        send_message(PROBE_THREAD " %s %s", id, times);
    close(file);
}

/* This may run in a signal handler, so it allocates nothing. */
static void send_threads(void)
{
    _Alignas(struct dirent) char entries[2048];
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long offset = 0; offset < size;) {
            const struct dirent *entry = (const struct dirent *)(entries + offset);
            if (entry->d_name[0] != '.')
                send_thread(folder, entry->d_name);
            offset += entry->d_reclen;
        }
    }
    close(folder);
}

/* The time in the queue can only have grown if some thread has left its processor. */
static bool has_switched(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    long switches = usage.ru_nvcsw + usage.ru_nivcsw;
    return __atomic_exchange_n(&known_switches, switches, __ATOMIC_RELAXED) != switches;
}

/* These take longest to read, so that is done on the outside of a phase. Gives the peak. */
static long read_slow_parts(void)
{
    if (wants.readings && has_switched())
        send_threads();
    return wants.peaks ? take_peak_kb() : 0;
}

static long clock_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static Reading take_reading(bool is_begin)
{
    int saved_errno = errno;
    long peak = is_begin ? read_slow_parts() : 0;
    long now = clock_us(CLOCK_MONOTONIC);
    struct rusage children;
    getrusage(RUSAGE_CHILDREN, &children);
    long cpu = clock_us(CLOCK_PROCESS_CPUTIME_ID) +
               (children.ru_utime.tv_sec + children.ru_stime.tv_sec) * 1000000 +
               children.ru_utime.tv_usec + children.ru_stime.tv_usec;
    if (!is_begin)
        peak = read_slow_parts();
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
    known_switches = -1;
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

static void read_wants(const char *words)
{
    wants.counters = strstr(words, WANTS_COUNTERS);
    wants.peaks = strstr(words, WANTS_PEAKS);
    wants.marks = strstr(words, WANTS_MARKS);
    wants.stages = strstr(words, WANTS_STAGES);
    wants.requests = strstr(words, WANTS_REQUESTS);
    wants.timer = strstr(words, WANTS_TIMER);
    wants.readings = wants.marks || wants.stages || wants.requests || wants.timer;
}

/* Also called on demand, as another library's constructor may make a mark before this one runs. */
__attribute__((constructor)) static void start(void)
{
    if (has_started)
        return;
    has_started = true;
    const char *path = getenv(PROBE_LOG_VARIABLE);
    snprintf(log_path, sizeof log_path, "%s", path ? path : "");
    const char *words = getenv(PROBE_WANTS_VARIABLE);
    read_wants(words ? words : "");
    bool has_stages = (wants.stages || wants.requests) && php_trap_stages(send_stage);
    send_message(PROBE_LOADED " %s %s\n", take_reading(false).text,
                 has_stages ? STAGE_STARTUP : "");
    if (wants.readings)
        watch_forks();
}

bool probe_wants_phases(void)
{
    start();
    return wants.marks;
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
    if (wants.timer && strcmp(mark, "timer/start") == 0)
        send_phase_mark("begin/" WANTS_TIMER, true);
    else if (wants.timer && strcmp(mark, "timer/stop") == 0)
        send_phase_mark("end/" WANTS_TIMER, false);
    else if (wants.counters)
        abort_unless(send_message(PROBE_NOTE " %s\n", mark));
}

void send_stage(const char *stage)
{
    bool is_end = strcmp(stage, STAGE_END) == 0;
    if (wants.requests ? is_end || strcmp(stage, STAGE_STARTUP) == 0 : !is_end)
        abort_unless(send_message(PROBE_STAGE " %s %s\n", take_reading(false).text, stage));
}

static void send_leaving(const char *verb)
{
    int saved_errno = errno;
    if (wants.readings)
        send_message("%s %s\n", verb, take_reading(false).text);
    send_threads();
    errno = saved_errno;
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
