/* Counts how often the processes of a native run read the clock, in a file that they all map. */
#include "probe/interpose.h"
#include "probe/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static uint64_t *readings;

__attribute__((constructor)) static void start(void)
{
    int saved_errno = errno;
    const char *path = getenv(PROBE_READINGS_VARIABLE);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    void *shared = mmap(NULL, sizeof *readings, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    readings = shared == MAP_FAILED ? NULL : shared;
    close(file);
    errno = saved_errno;
}

static void count(void)
{
    if (readings)
        __atomic_add_fetch(readings, 1, __ATOMIC_RELAXED);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
    count();
    return NEXT(clock_gettime)(clock, now);
}

/* A few waits for the next microsecond are only to make new ids, as in PHP's uniqid. */
EXPORTED int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    enum { FREE_REPEATS = 250000 };
    static suseconds_t last;
    static uint64_t repeats;
    struct timeval *volatile given = now; /* libc says that it is never NULL, and yet allows that */
    int result = NEXT(gettimeofday)(now, zone);
    if (result != 0 || !given ||
        __atomic_exchange_n(&last, given->tv_usec, __ATOMIC_RELAXED) != given->tv_usec ||
        __atomic_add_fetch(&repeats, 1, __ATOMIC_RELAXED) > FREE_REPEATS)
        count();
    return result;
}

EXPORTED int timespec_get(struct timespec *now, int base)
{
    count();
    return NEXT(timespec_get)(now, base);
}

EXPORTED time_t time(time_t *now)
{
    count();
    return NEXT(time)(now);
}

EXPORTED clock_t clock(void)
{
    count();
    return NEXT(clock)();
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
