/* The geometry of the simulated caches. */
#pragma once

#include "base/number.h"

typedef enum { CACHE_I1, CACHE_D1, CACHE_LL, CACHE_COUNT } CacheLevel;

typedef struct {
    int64_t size;
    int64_t ways;
    int64_t line_size;
} Cache;

extern const char *const cache_names[CACHE_COUNT];

/* Fixed, since valgrind would otherwise guess the host's, and no two machines would agree. */
extern const Cache cache_defaults[CACHE_COUNT];

/* Reads "SIZE,WAYS,LINE". Returns what is wrong with it, or NULL. */
const char *cache_parse(const char *text, Cache *cache);

/* The `caches` column: "I1=32768/8/64 D1=32768/8/64 LL=8388608/16/64", or "" if one is unknown. */
char *caches_describe(const Cache caches[CACHE_COUNT]);
