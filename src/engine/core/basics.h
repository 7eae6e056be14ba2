/* What all of the engine uses. It needs nothing of valgrind, so unit tests can have it too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define INLINE static inline __attribute__((always_inline))
#define UNUSED __attribute__((unused))
#define SELDOM(condition) __builtin_expect(!!(condition), 0)

typedef uint64_t LooseWord __attribute__((aligned(1), may_alias));
typedef uint32_t LooseHalf __attribute__((aligned(1), may_alias));

/* The compiler's own would be a call, or need a newer processor. */
INLINE uint32_t count_bits(uint64_t word)
{
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    return (uint32_t)(((word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) *
                          UINT64_C(0x0101010101010101) >>
                      56);
}

/* Valgrind's own memcpy, memset and memcmp are several times slower than these. */

#ifdef __x86_64__

static inline void copy_bytes(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void zero_bytes(void *to, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}

#else

static inline void copy_bytes(void *to, const void *from, size_t size)
{
    size_t done = 0;
    for (; done + sizeof(LooseWord) <= size; done += sizeof(LooseWord))
        *(LooseWord *)((uint8_t *)to + done) = *(const LooseWord *)((const uint8_t *)from + done);
    for (; done < size; done++)
        ((uint8_t *)to)[done] = ((const uint8_t *)from)[done];
}

static inline void zero_bytes(void *to, size_t size)
{
    size_t done = 0;
    for (; done + sizeof(LooseWord) <= size; done += sizeof(LooseWord))
        *(LooseWord *)((uint8_t *)to + done) = 0;
    for (; done < size; done++)
        ((uint8_t *)to)[done] = 0;
}

#endif

static inline bool bytes_are_equal(const void *first, const void *second, size_t size)
{
    const uint8_t *a = first;
    const uint8_t *b = second;
    size_t done = 0;
    while (done + sizeof(LooseWord) <= size &&
           *(const LooseWord *)(a + done) == *(const LooseWord *)(b + done))
        done += sizeof(LooseWord);
    while (done < size && a[done] == b[done])
        done++;
    return done == size;
}
