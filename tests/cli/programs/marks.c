/*
 * Does what its arguments say, in turn: +NAME and -NAME mark a phase, NAME=N counts, a number runs
 * a loop of that many steps, and the words in `perform` do more.
 */
#include <benchcli.h>

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>

static char *program;

static void work(long steps)
{
    for (volatile long i = 0; i < steps; i++)
        ;
}

static void *mark_in_thread(void *name)
{
    benchcli_begin(name);
    benchcli_end(name);
    return NULL;
}

static void *work_in_thread(void *steps)
{
    work(strtol(steps, NULL, 10));
    return NULL;
}

static void in_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, argument);
    pthread_join(thread, NULL);
}

static void touch_memory(long mebibytes)
{
    size_t size = (size_t)mebibytes << 20;
    char *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(block, 1, size);
    munmap(block, size);
}

/* Returns how many words it took. A child does the words up to "exit", which its parent skips. */
static int perform(char **words)
{
    long number = words[1] ? strtol(words[1], NULL, 10) : 0;
    if (strcmp(*words, "fork") == 0) {
        int count = 1;
        if (fork() != 0)
            while (words[count] && strcmp(words[count++], "exit") != 0)
                ;
        return count;
    }
    if (strcmp(*words, "exit") == 0)
        exit(0);
    if (strcmp(*words, "wait") == 0)
        return wait(NULL) > 0;
    if (strcmp(*words, "exec") == 0) {
        *words = program;
        execv(program, words);
    }
    if (strcmp(*words, "thread") == 0)
        in_thread(mark_in_thread, words[1]);
    else if (strcmp(*words, "worker") == 0)
        in_thread(work_in_thread, words[1]);
    else if (strcmp(*words, "sleep") == 0)
        usleep((useconds_t)number * 1000);
    else if (strcmp(*words, "memory") == 0)
        touch_memory(number);
    else if (strcmp(*words, "raw") == 0)
        benchcli_mark("/dev/null/benchcli/", words[1] ? words[1] : "", "");
    else if (strcmp(*words, "repeat") == 0)
        for (long i = 0; i < number; i++)
            mark_in_thread("again");
    else
        abort();
    return 2;
}

int main(int argc, char **argv)
{
    program = argv[0];
    for (char **word = argv + 1; word < argv + argc && *word; word++) {
        char *equals = strrchr(*word, '=');
        if (**word == '+') {
            benchcli_begin(*word + 1);
        } else if (**word == '-') {
            benchcli_end(*word + 1);
        } else if (equals) {
            *equals = '\0';
            benchcli_count(*word, strtoll(equals + 1, NULL, 10));
        } else if (**word <= '9') {
            work(strtol(*word, NULL, 10));
        } else {
            word += perform(word) - 1;
        }
    }
    return 0;
}
