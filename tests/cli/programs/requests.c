/* Asks known things of the kernel and of malloc, each in a phase of that name. */
#define _GNU_SOURCE 1
#include "benchcli.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#define PHASE(name, times)                                                                         \
    for (int i = (benchcli_begin(name), 0); i < (times) || (benchcli_end(name), 0); i++)

enum { PAGE = 4096, PAGES = 1000, SIZE = PAGES * PAGE };

static void *volatile kept;
static char bytes[1 << 16];

static char *map(size_t size, int flags)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
}

static char *touch(char *start, size_t size)
{
    for (size_t offset = 0; offset < size; offset += PAGE)
        ((volatile char *)start)[offset] = 1;
    return start;
}

static void make_calls(void)
{
    struct timeval time;
    int file = open("file", O_WRONLY | O_CREAT, 0600);
    int synced = open("file", O_WRONLY | O_DSYNC);
    PHASE("calls", 100) getppid();
    PHASE("marks", 100) benchcli_count("mark", 1);
    PHASE("clock", 100) gettimeofday(&time, NULL);
    PHASE("writes", 100) write(file, bytes, 10);
    PHASE("syncs", 2) fsync(file), fdatasync(file), write(synced, bytes, 1), fsync(-1);
}

static void *nap(void *unused)
{
    usleep(3000);
    return unused;
}

static void make_sleeps(void)
{
    struct timespec deadline;
    pthread_t thread;
    PHASE("usleep", 3) usleep(1500);
    PHASE("poll", 1) poll(NULL, 0, 2), select(0, NULL, NULL, NULL, &(struct timeval){0, 700});
    PHASE("thread", 1) pthread_create(&thread, NULL, nap, NULL), pthread_join(thread, NULL);
    PHASE("deadline", 1)
    {
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += (deadline.tv_nsec + 5000000) / 1000000000;
        deadline.tv_nsec = (deadline.tv_nsec + 5000000) % 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);
    }
}

static void use_pages(void)
{
    int zeros = open("/dev/zero", O_RDONLY);
    char *area = NULL;
    PHASE("fresh", 1) area = touch(touch(map(SIZE, MAP_PRIVATE), SIZE), SIZE);
    PHASE("moved", 1)
    {
        area = mremap(area, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, map(SIZE, MAP_PRIVATE));
        touch(area, SIZE);
    }
    PHASE("dropped", 1) madvise(area, SIZE, MADV_DONTNEED), touch(area, SIZE), munmap(area, SIZE);
    PHASE("cached", PAGES) munmap(touch(map(PAGE, MAP_PRIVATE), PAGE), PAGE);
    PHASE("untouched", 1) munmap(map(SIZE, MAP_PRIVATE), SIZE);
    PHASE("shared", 1) munmap(touch(map(SIZE, MAP_SHARED), SIZE), SIZE);
    PHASE("populated", 1) munmap(map(SIZE, MAP_PRIVATE | MAP_POPULATE), SIZE);
    PHASE("read", 1) read(zeros, area = map(SIZE, MAP_PRIVATE), SIZE), munmap(area, SIZE);
}

static void allocate(void)
{
    void *aligned = NULL;
    free(kept = memalign(64, 8));
    PHASE("malloc", 100) free(kept = malloc(8));
    PHASE("calloc", 100) free(kept = calloc(8, 8));
    PHASE("realloc", 50) kept = NULL, free(kept = realloc(kept = realloc(kept, 8), 999));
    PHASE("memalign", 100) free(kept = aligned_alloc(i % 2 ? 8 : 64, 64));
    PHASE("posix_memalign", 100) posix_memalign(&aligned, i % 2 ? 8 : 64, 8), free(kept = aligned);
}

/* It answers each request with 64 KiB, late and in pieces whose size depends on `pace`. */
static void serve(int socket, int pace)
{
    for (char request = 0; read(socket, &request, 1) == 1;) {
        for (size_t sent = 0; sent < sizeof bytes;) {
            size_t piece = 1000 * (size_t)pace + 1;
            sent += write(socket, bytes, piece < sizeof bytes - sent ? piece : sizeof bytes - sent);
            usleep(pace % 7 * 100);
        }
    }
    _exit(0);
}

static void talk(int pace)
{
    int ends[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    if (fork() == 0) {
        close(ends[0]);
        serve(ends[1], pace);
    }
    PHASE("talk", 5)
    {
        write(ends[0], "?", 1);
        for (size_t got = 0; got < sizeof bytes;) {
            ssize_t more = recv(ends[0], bytes, 8192, MSG_DONTWAIT);
            if (more > 0)
                got += more;
            else if (i % 2)
                poll(&(struct pollfd){ends[0], POLLIN}, 1, 1);
            else
                usleep(50);
        }
    }
    close(ends[0]);
    wait(NULL);
}

int main(int count, char **words)
{
    if (count > 1) {
        talk((int)strtol(words[1], NULL, 10));
        return 0;
    }
    make_calls();
    make_sleeps();
    use_pages();
    allocate();
}
