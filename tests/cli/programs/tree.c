/* Process trees that do a known amount of work: tree SHAPE STEPS. */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long steps;
static char *again[4];
static char command[4200];

static void *work(void *unused)
{
    for (volatile long i = 0; i < steps; i++)
        ;
    return unused;
}

static void work_and_exit(void)
{
    work(NULL);
    _exit(0);
}

static void nested(void)
{
    work(NULL);
    if (fork() == 0)
        work_and_exit();
    wait(NULL);
    work_and_exit();
}

static void exec_again(void)
{
    work(NULL);
    execv(again[0], again);
}

static void in_child(void (*body)(void))
{
    if (fork() == 0)
        body();
    wait(NULL);
}

static void stop_child(int number)
{
    int ready[2];
    char byte = 0;
    if (pipe(ready) != 0)
        abort();
    pid_t child = fork();
    if (child == 0) {
        work(NULL);
        close(ready[1]);
        pause();
    }
    close(ready[1]);
    if (read(ready[0], &byte, 1) == 0)
        kill(child, number);
    wait(NULL);
}

/* The child has had no time to say anything, or is in the middle of its exec. */
static void kill_early(int waits_for_exec)
{
    int ready[2];
    char byte = 0;
    if (pipe2(ready, O_CLOEXEC) != 0)
        abort();
    pid_t child = fork();
    if (child == 0 && waits_for_exec)
        execl("/bin/sleep", "sleep", "100", NULL);
    if (child == 0)
        pause();
    close(ready[1]);
    if (!waits_for_exec || read(ready[0], &byte, 1) == 0)
        kill(child, SIGKILL);
    wait(NULL);
}

static void spawn(const char *path)
{
    pid_t child = 0;
    posix_spawn(&child, path, NULL, NULL, again, environ);
    wait(NULL);
}

static void use_threads(void)
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
}

static void fork_many(void)
{
    for (int i = 0; i < 500; i++)
        if (fork() == 0)
            work_and_exit();
    while (wait(NULL) > 0)
        ;
}

static void leave_daemon(void)
{
    if (fork() != 0)
        return;
    setsid();
    fclose(fopen("daemon-started", "w"));
    pause();
}

#define SHAPE(name, ...)                                                                           \
    if (strcmp(argv[1], name) == 0) {                                                              \
        __VA_ARGS__;                                                                               \
    }

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    steps = strtol(argv[2], NULL, 10);
    memcpy(again, (char *[]){argv[0], "plain", argv[2], NULL}, sizeof again);
    snprintf(command, sizeof command, "'%s' plain %s", argv[0], argv[2]);
    work(NULL);
    SHAPE("fork", in_child(work_and_exit))
    SHAPE("nested", in_child(nested))
    SHAPE("exec", exec_again())
    SHAPE("fork-exec", in_child(exec_again))
    SHAPE("failed-exec", execv("/dev/null", again), work(NULL))
    SHAPE("fexecve", fexecve(open(argv[0], O_RDONLY), again, environ))
    SHAPE("system", if (system(command) != 0) abort()) /* NOLINT(cert-env33-c) */
    SHAPE("spawn", spawn(argv[0]))
    SHAPE("failed-spawn", spawn("/no/such/program"))
    SHAPE("vfork", if (vfork() == 0) _exit(0); wait(NULL)) /* NOLINT(clang-analyzer-*) */
    SHAPE("threads", use_threads())
    SHAPE("orphan", if (fork() == 0) work_and_exit())
    SHAPE("terminate", stop_child(SIGTERM))
    SHAPE("many", fork_many())
    SHAPE("kill", stop_child(SIGKILL))
    SHAPE("kill-at-once", kill_early(0))
    SHAPE("kill-after-exec", kill_early(1))
    SHAPE("raw-fork", if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) _exit(0); wait(NULL))
    SHAPE("raw-exec", syscall(SYS_execve, again[0], again, environ))
    SHAPE("crashing-child", in_child(abort))
    SHAPE("daemon", leave_daemon())
    return 0;
}
