/* What the C pairs share. Each is built twice: with AFTER as 0, and as 1. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef AFTER
#define AFTER 0
#endif

/* For a function that would be in another file, so that its callers know nothing of it. */
#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

static inline uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

static inline void fill_randomly(uint32_t *values, size_t count, uint32_t limit)
{
    for (size_t i = 0; i < count; i++)
        values[i] = next_random() % limit;
}

static inline void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        abort();
    return memory;
}

static inline int compare_numbers(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static inline int report(uint64_t result)
{
    return printf("%llu\n", (unsigned long long)result) < 0;
}
