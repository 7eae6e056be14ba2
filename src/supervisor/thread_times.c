#include "supervisor/thread_times.h"

#include "base/file.h"
#include "base/threads.h"
#include "probe/protocol.h"
#include "supervisor/process_stat.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    int64_t run, delay;
} Times;

static Descriptor log_file = -1;

void thread_times_open(const char *log)
{
    if (*log)
        log_file = open(log, O_WRONLY | O_CLOEXEC);
}

bool thread_times_are_wanted(void)
{
    return log_file >= 0;
}

static Times read_times(Descriptor file)
{
    char text[80] = "";
    char *rest = text;
    int64_t run = pread(file, text, sizeof text - 1, 0) > 0 ? strtoll(text, &rest, 10) : 0;
    return (Times){run, strtoll(rest, NULL, 10)};
}

static void send_times(pid_t thread, Times times)
{
    dprintf(log_file, "**%d** " PROBE_PREFIX PROBE_THREAD " %d %" PRId64 " %" PRId64 "\n", getpid(),
            thread, times.run, times.delay);
}

int64_t thread_times_send(pid_t thread)
{
    if (log_file < 0)
        return 0;
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/schedstat", thread, thread);
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC);
    Times times = read_times(file);
    send_times(thread, times);
    return times.run + times.delay;
}

void thread_times_send_all(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task", process);
    DIR *threads = opendir(path);
    if (!threads)
        return;
    for (const struct dirent *entry; (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            thread_times_send((pid_t)strtol(entry->d_name, NULL, 10));
    closedir(threads);
}

int64_t thread_times_own_delay(void)
{
    static _Thread_local Descriptor file = -1;
    if (log_file >= 0 && file < 0)
        file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    return file >= 0 ? read_times(file).delay : 0;
}

void thread_times_send_held(int64_t nanoseconds)
{
    static _Thread_local int64_t sum;
    if (log_file >= 0 && nanoseconds > 0)
        send_times(-gettid(), (Times){0, sum += nanoseconds});
}

static long read_status(pid_t thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", thread);
    g_autofree char *status = NULL;
    const char *line = g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, name) : NULL;
    return line ? strtol(line + strlen(name), NULL, 10) : 0;
}

/* Go moves its work from thread to thread, so the mark is that of the process. */
void thread_times_send_mark(pid_t thread, const char *mark)
{
    pid_t process = (pid_t)read_status(thread, "\nTgid:");
    clockid_t clock = 0;
    struct timespec cpu = {0};
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &cpu) != 0)
        return;
    thread_times_send_all(process);
    long children_ticks = process_stat_field(process, STAT_CHILDREN_USER_TIME) +
                          process_stat_field(process, STAT_CHILDREN_SYSTEM_TIME);
    dprintf(log_file, "**%d** " PROBE_PREFIX PROBE_MARK " %ld %" PRId64 " %ld 0 0 %d %.*s\n",
            process, process_stat_field(process, STAT_PARENT), g_get_monotonic_time(),
            cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000 +
                children_ticks * G_USEC_PER_SEC / sysconf(_SC_CLK_TCK),
            process, (int)MIN(strcspn(mark, "\n"), MARK_SIZE), mark);
}

/* The guard counts too, as it runs only while a thread waits for it. */
static void count_thread(pid_t process G_GNUC_UNUSED, pid_t thread, void *count)
{
    *(int *)count += thread != getpid();
}

static int64_t read_own_cpu_us(void)
{
    struct timespec cpu = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    return cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000;
}

int thread_times_send_runnable(int64_t started_us)
{
    enum { PAUSE_FACTOR = 10 };
    static int64_t last_us;
    int64_t cpu_us = read_own_cpu_us();
    int64_t now_us = g_get_monotonic_time();
    int count = 0;
    /* One thread may wake another that has just been looked at. */
    for (int looks = 0; looks < 2 && count == 0; looks++)
        threads_visit_runnable(getpid(), count_thread, &count);
    dprintf(log_file, "**%d** " PROBE_PREFIX PROBE_RUNNABLE " %" PRId64 " %d\n", getpid(),
            now_us - MAX(last_us, started_us), count);
    last_us = now_us;
    return 1 + (int)((read_own_cpu_us() - cpu_us) * PAUSE_FACTOR / 1000);
}
