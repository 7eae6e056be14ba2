#include "base/file.h"
#include "base/threads.h"
#include "supervisor/guard.h"
#include "supervisor/process_stat.h"
#include "supervisor/protocol.h"
#include "supervisor/thread_times.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CONTROL = SUPERVISOR_CONTROL, CANNOT_START = 127 };

/* How long the rest of the tree may take to end. Valgrind needs a moment to write its counts. */
enum { GRACE_US = 2000000 };

static int64_t microseconds(struct timeval time)
{
    return time.tv_sec * 1000000 + time.tv_usec;
}

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void fix_limit(unsigned resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(value, limit.rlim_max);
    setrlimit(resource, &limit);
}

static _Noreturn void start_benchmark(char *const *arguments, char *const *words)
{
    sigset_t none;
    sigemptyset(&none);
    closefrom(CONTROL);
    setsid();
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (*arguments[SUPERVISOR_OPEN_FILES]) {
        fix_limit(RLIMIT_STACK, 8 << 20);
        fix_limit(RLIMIT_NOFILE, strtoul(arguments[SUPERVISOR_OPEN_FILES], NULL, 10));
        fix_limit(RLIMIT_CORE, 0);
    }
    for (char **variable = environ; *variable; variable++)
        *variable += strlen(SUPERVISOR_SHIELD);
    const char *folder = arguments[SUPERVISOR_FOLDER];
    bool entered = !*folder || chdir(folder) == 0;
    if (entered)
        execv(words[0], words);
    dprintf(STDERR_FILENO, "%s: %s\n", entered ? words[0] : folder, strerrordesc_np(errno));
    _exit(CANNOT_START);
}

typedef struct {
    pid_t root;
    bool root_has_ended, samples_threads;
    int64_t delay_when_idle; /* the supervisor's own, as it last went to sleep */
    ProcessEnd end;
} Tree;

/* On a busy machine the supervisor sees the end late, and that is no waiting of the benchmark. */
static void time_root(Tree *tree)
{
    tree->end.wall_us = now_us() - tree->end.started_us;
    int64_t late = thread_times_own_delay() - tree->delay_when_idle;
    int64_t unexplained = tree->end.wall_us * 1000 - thread_times_send(tree->root);
    thread_times_send_held(MIN(late, unexplained));
}

/* Collects one process that has ended. Returns its id, 0 if none has, or -1 if none is left. */
static pid_t reap(Tree *tree, int options)
{
    siginfo_t ended = {0};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT | __WALL | options) != 0)
        return -1;
    if (ended.si_pid == 0)
        return 0;
    bool is_root = ended.si_pid == tree->root && !tree->root_has_ended;
    if (is_root)
        time_root(tree);
    else
        thread_times_send(ended.si_pid);
    tree->end.had_children |= !is_root || process_stat_field(tree->root, STAT_CHILDREN_FAULTS) > 0;
    int status = 0;
    struct rusage usage = {0};
    wait4(ended.si_pid, &status, __WALL, &usage);
    tree->end.cpu_us += microseconds(usage.ru_utime) + microseconds(usage.ru_stime);
    tree->end.peak_rss_kb = MAX(tree->end.peak_rss_kb, usage.ru_maxrss);
    if (is_root) {
        tree->root_has_ended = true;
        tree->end.wait_status = status;
    }
    return ended.si_pid;
}

static bool any_left(Tree *tree)
{
    pid_t pid = 0;
    while ((pid = reap(tree, WNOHANG)) > 0)
        ;
    return pid == 0;
}

static size_t kill_children(void)
{
    size_t killed = 0;
    DIR *processes = opendir("/proc");
    if (!processes)
        return 0;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0 && process_stat_field(pid, STAT_PARENT) == getpid())
            killed += kill((pid_t)pid, SIGKILL) == 0;
    }
    closedir(processes);
    return killed;
}

/*
 * The children of each killed process pass to the supervisor, which kills them in the next round.
 */
static void kill_tree(Tree *tree)
{
    if (!tree->root_has_ended)
        kill(-tree->root, SIGKILL);
    while (any_left(tree) && kill_children() > 0)
        reap(tree, 0);
}

static void wait_for_tree(Tree *tree, Descriptor child_signals)
{
    while (any_left(tree)) {
        int timeout_ms = tree->samples_threads && !tree->root_has_ended
                             ? thread_times_send_runnable(tree->end.started_us)
                             : -1;
        if (tree->root_has_ended) {
            int64_t left_us = tree->end.started_us + tree->end.wall_us + GRACE_US - now_us();
            tree->end.had_survivors = left_us <= 0;
            timeout_ms = (int)(left_us / 1000) + 1;
        }
        tree->delay_when_idle = thread_times_own_delay();
        struct pollfd watched[] = {{CONTROL, POLLIN, 0}, {child_signals, POLLIN, 0}};
        if (tree->end.had_survivors || (poll(watched, 2, timeout_ms) > 0 && watched[0].revents))
            return;
        struct signalfd_siginfo signal_info;
        while (read(child_signals, &signal_info, sizeof signal_info) > 0)
            ;
    }
}

int main(int argc, char **argv)
{
    int guard_end = SUPERVISOR_GUARD;
    while (guard_end < argc && *argv[guard_end])
        guard_end++;
    if (guard_end + 1 >= argc)
        return CANNOT_START;
    argv[guard_end] = NULL;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    closefrom(CONTROL + 1);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    Descriptor child_signals = signalfd(-1, &signals, SFD_NONBLOCK);

    GuardFlags flags = (GuardFlags)strtoul(argv[SUPERVISOR_GUARD_FLAGS], NULL, 10);
    Tree tree = {.samples_threads =
                     (flags & GUARD_SAMPLES_THREADS) && threads_have_children_listed()};
    thread_times_open(argv[SUPERVISOR_LOG]);
    tree.delay_when_idle = thread_times_own_delay();
    if (guard_end > SUPERVISOR_GUARD && !guard_start((const char **)argv + SUPERVISOR_GUARD, flags))
        tree.end.guard_error = errno;
    tree.end.started_us = now_us();
    tree.root = child_signals < 0 ? -1 : fork();
    if (tree.root == 0 && tree.end.guard_error != 0)
        _exit(CANNOT_START);
    if (tree.root == 0)
        start_benchmark(argv, argv + guard_end + 1);
    if (tree.root < 0)
        return CANNOT_START;
    tree.end.pid = tree.root;
    thread_times_send(tree.root);
    close_range(STDIN_FILENO, STDERR_FILENO, 0);
    wait_for_tree(&tree, child_signals);
    kill_tree(&tree);
    guard_report(tree.end.refused);

    /* The scratch folder is in use until benchcli closes the socket, or dies. */
    char byte = 0;
    if (descriptor_write_all(CONTROL, (Slice){(const char *)&tree.end, sizeof tree.end}))
        while (read(CONTROL, &byte, 1) > 0)
            ;
    if (*argv[SUPERVISOR_SCRATCH])
        scratch_folder_remove(argv[SUPERVISOR_SCRATCH]);
    return 0;
}
