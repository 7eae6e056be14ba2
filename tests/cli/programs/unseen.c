/* Each switch costs time that no count shows, or counts that cost no time. */
#include "benchcli.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#ifndef WAITS
enum { WAITS, WORK = 0, COUNTED = 0, THREADS = 0, LOCKS = 0 };
#endif

enum { STEPS = 5000000, COUNTED_STEPS = 200000 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile long native_waits = WAITS, native_work = WORK, counted_work = COUNTED;
static volatile long thread_count = THREADS, takes_lock = LOCKS;

static inline __attribute__((always_inline)) void spin(long steps)
{
    for (unsigned long state = 1; steps-- > 0;) {
        state = state * 6364136223846793005 + (state >> 29);
        __asm__ volatile("" : "+r"(state));
    }
}

__attribute__((noinline)) static void wait_for_nothing(void)
{
    poll(&(struct pollfd){.fd = -1}, 1, (int)native_waits); /* the wait */
    __asm__ volatile("");
}

__attribute__((noinline)) static void work_natively(void)
{
    spin(RUNNING_ON_VALGRIND ? COUNTED_STEPS * counted_work : STEPS * native_work); /* the work */
}

static void *take_share(void *unused)
{
    if (takes_lock)
        pthread_mutex_lock(&lock); /* the lock */
    spin(STEPS * 8 / thread_count);
    if (takes_lock)
        pthread_mutex_unlock(&lock);
    return unused;
}

static void *stay_idle(void *unused)
{
    pause();
    return unused;
}

int main(void)
{
    for (long i = 0; i < thread_count; i++)
        pthread_create(&(pthread_t){0}, NULL, stay_idle, NULL);
    benchcli_begin("same");
    spin(RUNNING_ON_VALGRIND ? COUNTED_STEPS : STEPS);
    benchcli_end("same");
    benchcli_begin("changed");
    if (thread_count == 0)
        wait_for_nothing();
    work_natively();
    benchcli_end("changed");
    pthread_t threads[4];
    for (long i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, take_share, NULL);
    for (long i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    if (thread_count > 0)
        wait_for_nothing();
}
