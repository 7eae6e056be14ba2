/*
 * The processor and kernel that predicted_cycles stands for: a recent desktop or server core, under
 * Linux. docs/costs.md describes the model, and bench/accuracy.py measures it.
 */
#pragma once

#include "engine/events.h"

#define CYCLES(count) ((count) * (unsigned)TICKS_PER_CYCLE)
#define PER_CYCLE(count) (TICKS_PER_CYCLE / (count))

/* How long each keeps its part of the core busy. */
enum {
    ISSUE_TICKS = PER_CYCLE(8),
    TAKEN_BRANCH_TICKS = PER_CYCLE(4),
    FAR_BRANCH_TICKS = CYCLES(1), /* a call, a return or an indirect jump */
    LOAD_TICKS = PER_CYCLE(4),
    STORE_TICKS = PER_CYCLE(4),
    MULTIPLY_TICKS = PER_CYCLE(3),
    VECTOR_TICKS = PER_CYCLE(2),
    DIVIDE_TICKS = CYCLES(7) / 2,
    ATOMIC_TICKS = CYCLES(15),
    HELPER_TICKS = CYCLES(2), /* an instruction that is too complex for valgrind's own code */
    STRING_START_TICKS = CYCLES(16),
    STRING_BYTE_TICKS = PER_CYCLE(32),
    MISPREDICTION_TICKS = CYCLES(36) /* of which the two predictors see about three in four */
};

/* In cycles, until the result can be used. */
enum {
    PLAIN_LATENCY = 1,
    CHOICE_LATENCY = 2, /* with the comparison before it */
    MULTIPLY_LATENCY = 3,
    FLOAT_LATENCY = 3,
    FUSED_LATENCY = 4,
    LOAD_LATENCY = 4,
    FORWARD_LATENCY = 3, /* of a load that follows a store */
    DIVIDE_LATENCY = 14,
    ROOT_LATENCY = 18
};

/* A block that is no loop by itself may be part of one, so its chains count by this much. */
enum { CHAIN_PERCENT = 20 };

/*
 * Where a line comes from after a miss of the first level. The third is the simulated last one, and
 * the second is the ways of that which were used last.
 */
enum { SECOND_LEVEL_SIZE = 1 << 20 };
typedef enum { FROM_SECOND_LEVEL, FROM_THIRD_LEVEL, FROM_MEMORY, SOURCE_COUNT } Source;

/* In cycles: the wait for one line, and the time for each in a stream that is prefetched. */
static const uint16_t miss_latencies[SOURCE_COUNT] = {8, 60, 500};
static const uint16_t line_transfers[SOURCE_COUNT] = {[FROM_THIRD_LEVEL] = 2, 6};

enum { PAGE_WALK_LATENCY = 30 };

/* How much of a miss's latency other work and other misses cannot hide. */
typedef enum {
    WAIT_OVERLAPPED, /* a write, or a read in a loop that need not wait for it */
    WAIT_USUAL,      /* a fetch, or any other read */
    WAIT_CHAINED,    /* a read whose address comes from the same read before */
    WAIT_COUNT
} Wait;

static const uint8_t wait_eighths[WAIT_COUNT] = {1, 6, 8};

/* The kernel's work, in cycles. */
enum {
    CLOCK_CYCLES = 60, /* it needs no system call, outside valgrind */
    PLAIN_CALL_CYCLES = 500,
    TRANSFER_CYCLES = 1000,
    TRANSFER_BYTES_PER_CYCLE = 6,
    PATH_CALL_CYCLES = 5000,
    MAPPING_CALL_CYCLES = 2000,
    THREAD_CYCLES = 50000,
    FORK_CYCLES = 300000,
    PROGRAM_CYCLES = 500000,
    PAGE_FAULT_CYCLES = 6000,
    FILE_PAGE_CYCLES = 400 /* one fault maps up to 16 pages of a file that are only read */
};
