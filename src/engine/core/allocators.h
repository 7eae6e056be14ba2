/* The first instructions of the functions that allocate. Translated code counts their calls. */
#pragma once

#include "engine/core/core.h"

/* A function that hands some calls on to another allocator counts only the rest. */
typedef enum {
    NO_ALLOCATOR,
    ALLOCATES,
    ALLOCATES_UNLESS_NULL,    /* glibc's realloc */
    ALLOCATES_IF_ALIGNED,     /* its memalign */
    ALLOCATES_IF_ALIGNED_2ND, /* its posix_memalign */
    ALLOCATES_IF_SMALL,       /* Python's */
    ALLOCATES_UNCOUNTED,      /* it matters only to --data */
    ALLOCATOR_COUNT
} Allocator;

/* A call counts if this argument is within these bounds. */
typedef struct {
    uint8_t argument;
    uint64_t least, most;
} AllocatorRule;

static const AllocatorRule allocator_rules[ALLOCATOR_COUNT] = {
    [ALLOCATES_UNLESS_NULL] = {0, 1, UINT64_MAX},
    [ALLOCATES_IF_ALIGNED] = {0, 17, UINT64_MAX},
    [ALLOCATES_IF_ALIGNED_2ND] = {1, 17, UINT64_MAX},
    [ALLOCATES_IF_SMALL] = {0, 1, 512}};

/* The arguments that give a block's size. A higher number is the size itself. */
typedef uint16_t SizeRule;
enum {
    SIZE_IS_FIRST,
    SIZE_IS_SECOND,
    SIZE_IS_PRODUCT,
    SIZE_IS_THIRD, /* and the first points to the result, as in posix_memalign */
    SIZE_IS_UNKNOWN
};

void allocators_init(void);

/* It replaces what was known of the address. */
void allocators_add(Addr address, Allocator allocator, SizeRule size);

Allocator allocators_find(Addr address, SizeRule *size);

/* Forgets those in a range that is unmapped. */
void allocators_forget(Addr start, size_t size);
