/* What --data counts. The engine and the model of a profile share it. */
#pragma once

/* A bit of one word stands for each byte of a line. */
enum { DATA_LINE_BITS = 6, DATA_LINE_SIZE = 1 << DATA_LINE_BITS };

/* Each cache is twice as large as the one before. */
enum { SMALLEST_CACHE_SIZE = 4096, CACHE_SIZE_COUNT = 17 };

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
