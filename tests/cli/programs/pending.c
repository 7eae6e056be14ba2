/* Prints its signals after an exec that fails, and after one that works. */
#define _GNU_SOURCE 1
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void print_members(const char *title, const sigset_t *set)
{
    fputs(title, stdout);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(set, number) == 1)
            printf(" %d", number);
}

static void print_signals(void)
{
    sigset_t set;
    sigprocmask(SIG_BLOCK, NULL, &set);
    print_members("blocked", &set);
    sigpending(&set);
    print_members(", pending", &set);
    puts("");
    fflush(stdout);
}

int main(int count, char **words)
{
    if (count > 1) {
        print_signals();
        return 0;
    }
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    raise(SIGUSR1);
    execl("missing", "missing", NULL);
    print_signals();
    execl(words[0], words[0], "again", NULL);
    return 1;
}
