/* A hash map that native code can add to, as long as simulated code has made room. */
#pragma once

#include "php/native_call.h"

#include <stddef.h>

typedef struct {
    uintptr_t first, second, third;
} Key;

/* Each row starts with its Key. Rows keep their numbers, but move when the map grows. */
typedef struct {
    size_t row_size;
    char *rows;
    uint32_t count, capacity;
    uint32_t *slots; /* twice `capacity`; a row's number plus 1, or 0 */
} Map;

NATIVE bool map_has_room(const Map *map);
void map_make_room(Map *map);

NATIVE void *map_row(const Map *map, uint32_t number);
/* NULL if there is no such row. */
NATIVE void *map_find(const Map *map, Key key);
/* The number of the key's row, which starts as zeros. */
NATIVE uint32_t map_add(Map *map, Key key);

/* Doubles an array, and zeroes the new half. */
void *array_grow(void *items, uint32_t *capacity, size_t item_size);
