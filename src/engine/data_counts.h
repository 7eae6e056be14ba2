/* What --data counts. The engine and the model of a profile share it. */
#pragma once

/* A bit of one word stands for each byte of a line. */
enum { DATA_LINE_BITS = 6, DATA_LINE_SIZE = 1 << DATA_LINE_BITS };

/* Each cache is twice as large as the one before. */
enum { SMALLEST_CACHE_SIZE = 4096, CACHE_SIZE_COUNT = 17 };

/* A long run is sampled for the smallest sizes, in parts that take turns. */
enum { SAMPLED_SIZE_COUNT = 3, SAMPLE_PART_COUNT = 8 };

/* Uses are counted by the largest size that misses them: the exact ones, and then each part's. */
enum { REUSE_COUNT_COUNT = CACHE_SIZE_COUNT + SAMPLE_PART_COUNT * SAMPLED_SIZE_COUNT };

static inline unsigned reuse_count_of_part(unsigned part, unsigned size)
{
    return CACHE_SIZE_COUNT + part * SAMPLED_SIZE_COUNT + size;
}

/* A conflict is a miss that a fully associative cache of the same size would not have. */
typedef enum { MISS_FIRST, MISS_CAPACITY, MISS_CONFLICT, MISS_KIND_COUNT } MissKind;

/* What is counted of the misses of some data. Each MissKind is one of these. */
typedef enum {
    DATA_LAST_LEVEL = MISS_KIND_COUNT,
    DATA_LINES,      /* that these misses fetched, and that have left again */
    DATA_USED_BYTES, /* of those */
    DATA_SEQUENTIAL,
    DATA_STRIDED,
    DATA_PAIRED,        /* right after another instruction's miss nearby */
    DATA_FALSE_SHARING, /* turns in which one thread used its line, and another other bytes */
    DATA_COUNT_COUNT
} DataCount;
