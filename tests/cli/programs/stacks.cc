// Each spin(N) costs in proportion to N, so that the tests know where the cost belongs.
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __clang__
#define APART extern "C" __attribute__((noinline))
#else
#define APART extern "C" __attribute__((noipa))
#endif

static volatile int sink;
static sigjmp_buf place;
static ucontext_t outside, inside;

APART void spin(int thousands)
{
    for (int i = 0; i < 1000 * thousands; i++)
        sink = i;
}

APART void tail(int thousands)
{
    spin(thousands + sink % 1);
}

static void (*volatile pointer)(int) = tail;

APART void tail_by_pointer()
{
    pointer(11);
}

APART void *tail_to_library(char *bytes, size_t size)
{
    return memset(bytes, 1, size);
}

APART void leave(int depth, int how)
{
    if (depth > 0)
        leave(depth - 1, how);
    else if (how == 0)
        siglongjmp(place, 1);
    else if (how == 1)
        throw how;
    else
        raise(how);
    sink = 0;
}

APART void after_longjmp()
{
    if (sigsetjmp(place, 1) == 0)
        leave(5, 0);
    spin(12);
    sink = 0;
}

APART void after_throw()
{
    try {
        leave(5, 1);
    } catch (int) {
        spin(13);
    }
    spin(13);
    sink = 0;
}

APART void handler(int number)
{
    spin(14);
    if (number == SIGUSR2)
        siglongjmp(place, 1);
}

APART void after_signals()
{
    signal(SIGUSR1, handler);
    signal(SIGUSR2, handler);
    leave(0, SIGUSR1);
    spin(15);
    if (sigsetjmp(place, 1) == 0)
        leave(0, SIGUSR2);
    spin(15);
    sink = 0;
}

APART void *worker(void *)
{
    spin(160);
    return nullptr;
}

APART void with_threads()
{
    pthread_t threads[2];
    for (pthread_t &thread : threads)
        pthread_create(&thread, nullptr, worker, nullptr);
    spin(170);
    for (pthread_t thread : threads)
        pthread_join(thread, nullptr);
}

APART void with_child()
{
    bool is_child = fork() == 0;
    spin(18);
    if (is_child)
        _exit(0);
    wait(nullptr);
}

APART void pause_here()
{
    swapcontext(&inside, &outside);
    sink = 0;
}

APART void coroutine()
{
    for (;;) {
        spin(5);
        pause_here();
    }
}

APART void with_coroutine()
{
    static char stack[1 << 16];
    getcontext(&inside);
    inside.uc_stack = {stack, 0, sizeof stack};
    makecontext(&inside, coroutine, 0);
    for (int i = 0; i < 4; i++) {
        swapcontext(&outside, &inside);
        spin(6);
    }
}

APART void down(int depth)
{
    if (depth > 0)
        down(depth - 1);
    else
        spin(19);
    sink = 0;
}

static inline __attribute__((always_inline)) void inlined()
{
    spin(21);
    for (int i = 0; i < 50000; i++)
        sink = i;
}

int main(int count, char **words)
{
    static char bytes[1 << 20];
    tail(10);
    tail_by_pointer();
    tail_to_library(bytes, 1);
    tail_to_library(bytes, sizeof bytes);
    after_longjmp();
    after_throw();
    after_signals();
    inlined();
    down(count > 1 ? atoi(words[1]) : 40);
    if (count == 1) {
#ifndef WITHOUT_THREADS
        with_threads();
#endif
        with_child();
        with_coroutine();
    }
    spin(22);
    return 0;
}
