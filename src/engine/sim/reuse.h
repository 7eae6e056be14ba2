/*
 * The order of last use of all lines that are not recent. It tells which fully associative caches
 * would still hold a line.
 */
#pragma once

#include "engine/core/basics.h"
#include "engine/data_counts.h"

typedef struct {
    uint8_t missed_sizes; /* how many of the CACHE_SIZE_COUNT are too small */
    uint8_t kind;         /* a MissKind, in case the first level misses it */
} Reuse;

void reuse_init(size_t first_level_lines);

/* Where the line's place in the order is kept. It does not move. */
uint32_t *reuse_find(uint64_t address);

/* The line becomes recent. */
Reuse reuse_take(uint32_t *place);

/* It is no longer recent, and so is the newest here. */
void reuse_put(uint32_t *place);
