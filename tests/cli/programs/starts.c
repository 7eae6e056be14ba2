/* Starts itself in the way that its first argument names, and prints what comes of that. */
#define _GNU_SOURCE 1
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void print_names(char **words)
{
    char process[16];
    char program[4096] = "";
    prctl(PR_GET_NAME, process);
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        exit(1);
    printf("%s, %s, %s, %s\n", words[0], process, (const char *)getauxval(AT_EXECFN), program);
    /* A program that sets its title relies on this. */
    printf("adjacent: %d\n", words[0] + strlen(words[0]) + 1 == words[1]);
}

static void use_stack(size_t size, int raises_limit)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    if (raises_limit) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_STACK, &limit);
    }
    volatile char bytes[size];
    for (size_t i = size; i > 0; i -= 1024)
        bytes[i - 1] = 1;
    printf("%d under a limit of %ld\n", bytes[size - 1], (long)limit.rlim_cur);
}

static void spawn(char *path)
{
    pid_t child = 0;
    int status = 0;
    int error = posix_spawn(&child, path, NULL, NULL, (char *[]){path, NULL}, environ);
    int is_waiting = wait(&status) > 0;
    printf("%s: error %d, child %d, status %d\n", path, error, is_waiting, status);
}

int main(int count, char **words)
{
    if (count == 2 && strcmp(words[1], "names") == 0)
        print_names(words);
    else if (count >= 2 && strcmp(words[1], "stack") == 0)
        use_stack(40 << 20, count > 2);
    else if (count == 4 && strcmp(words[1], "exec") == 0)
        execl(words[2], words[3], "names", NULL);
    else
        for (int i = 2; i < count; i++)
            spawn(words[i]);
    return 0;
}
