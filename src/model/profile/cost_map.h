/* Rows of costs, found by key, and numbered in the order in which they were first seen. */
#pragma once

#include "base/hash_index.h"
#include "base/string_pool.h"

typedef struct {
    StringId name, file, object;
    uint32_t unused;
} FunctionKey;

typedef struct {
    uint32_t caller, callee; /* rows of the map of functions */
    StringId file;           /* where the call is made */
    uint32_t line;
} CallKey;

typedef struct {
    uint32_t function;
    StringId file;
    uint32_t line;
    uint32_t unused;
} LineKey;

enum { NO_FRAME = -1 };

/* A function in a stack. An inlined call is a frame too. */
typedef struct {
    int32_t parent; /* an earlier row, or NO_FRAME */
    uint32_t function;
    StringId file; /* where the parent calls it */
    uint32_t line; /* 0 if that is not known */
} FrameKey;

/* A line of the innermost function of a stack. */
typedef struct {
    int32_t frame;
    StringId file;
    uint32_t line;
    StringId phase; /* the path of the innermost open one */
} SampleKey;

typedef union {
    FunctionKey function;
    CallKey call;
    LineKey line;
    FrameKey frame;
    SampleKey sample;
    uint64_t words[2];
} CostKey;

typedef struct {
    HashIndex index;
    size_t width;
    size_t capacity;
    CostKey *keys;
    int64_t *costs;
} CostMap;

void cost_map_init(CostMap *map, size_t width);
void cost_map_clear(CostMap *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CostMap, cost_map_clear)

/* Drops its rows, and keeps their memory. */
void cost_map_empty(CostMap *map);

/* The key's row, which starts as zeros. Adding a row may move the others in memory. */
uint32_t cost_map_insert(CostMap *map, CostKey key);

/* Makes an insertion of this key faster, if other work comes between. */
void cost_map_prefetch(const CostMap *map, CostKey key);

/* False if the key has no row. */
bool cost_map_find(const CostMap *map, CostKey key, uint32_t *row);

static inline uint32_t cost_map_count(const CostMap *map)
{
    return map->index.count;
}

static inline int64_t *cost_map_row(const CostMap *map, uint32_t row)
{
    return map->costs + (size_t)row * map->width;
}

/* sum += sign x more, for `width` values. Fails on overflow. */
bool costs_add(int64_t *sum, const int64_t *more, size_t width, int64_t sign);

bool costs_are_zero(const int64_t *costs, size_t width);
