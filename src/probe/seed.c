/* For --seed: the kernel's random bytes become a sequence that is the same in every run. */
#include "probe/interpose.h"
#include "probe/number.h"
#include "probe/protocol.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef long SystemCall(long number, ...);

static uint64_t state;
static SystemCall *real_syscall;

/* Also called on demand, as another library's constructor may run before this one. */
__attribute__((constructor)) static void start(void)
{
    if (real_syscall)
        return;
    const char *seed = getenv(PROBE_SEED_VARIABLE);
    state = seed ? probe_read_number(seed) : 0;
    *(void **)&real_syscall = dlsym(RTLD_NEXT, "syscall");
}

/* SplitMix64, from Steele, Lea and Flood. */
static uint64_t next_word(void)
{
    uint64_t word = __atomic_add_fetch(&state, UINT64_C(0x9e3779b97f4a7c15), __ATOMIC_RELAXED);
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

static void fill(unsigned char *bytes, size_t length)
{
    start();
    uint64_t word = 0;
    for (size_t i = 0; i < length; i++, word >>= 8) {
        if (i % sizeof word == 0)
            word = next_word();
        bytes[i] = (unsigned char)word;
    }
}

EXPORTED ssize_t getrandom(void *buffer, size_t length, unsigned flags __attribute__((unused)))
{
    fill(buffer, length);
    return (ssize_t)length;
}

EXPORTED int getentropy(void *buffer, size_t length)
{
    fill(buffer, length);
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved. */
EXPORTED long syscall(long number, ...)
{
    va_list list;
    va_start(list, number);
    void *first = va_arg(list, void *);
    long rest[5];
    for (size_t i = 0; i < 5; i++)
        rest[i] = va_arg(list, long);
    va_end(list);
    if (number == SYS_getrandom)
        return getrandom(first, (size_t)rest[0], 0);
    start();
    return real_syscall(number, first, rest[0], rest[1], rest[2], rest[3], rest[4]);
}
