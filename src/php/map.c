#include "php/map.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 4096 };

/* Not PHP's allocator, whose limit and layout are the script's. Fresh pages need no clearing. */
static void *allocate(size_t count, size_t size)
{
    void *memory = count <= UINT32_MAX ? calloc(count, size) : NULL;
    if (!memory) {
        fputs("benchcli's extension has run out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return memory;
}

void *array_grow(void *items, uint32_t *capacity, size_t item_size)
{
    size_t count = *capacity > 0 ? 2 * (size_t)*capacity : FIRST_CAPACITY;
    void *grown = allocate(count, item_size);
    if (items)
        memcpy(grown, items, *capacity * item_size);
    free(items);
    *capacity = (uint32_t)count;
    return grown;
}

NATIVE bool map_has_room(const Map *map)
{
    return map->count < map->capacity;
}

NATIVE void *map_row(const Map *map, uint32_t number)
{
    return map->rows + number * map->row_size;
}

static NATIVE uint32_t *find_slot(const Map *map, Key key)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    for (uint64_t probe = ((key.first * odd + key.second) * odd + key.third) * odd >> 32;;
         probe++) {
        uint32_t *slot = &map->slots[probe & (2 * (uint64_t)map->capacity - 1)];
        const Key *there = *slot ? map_row(map, *slot - 1) : NULL;
        if (!there ||
            (there->first == key.first && there->second == key.second && there->third == key.third))
            return slot;
    }
}

static NATIVE_ENTRY(index_rows, Map *map, uint32_t *slots)
{
    map->slots = slots;
    for (uint32_t number = 0; number < map->count; number++)
        *find_slot(map, *(const Key *)map_row(map, number)) = number + 1;
    return 0;
}

void map_make_room(Map *map)
{
    if (map_has_room(map))
        return;
    map->rows = array_grow(map->rows, &map->capacity, map->row_size);
    free(map->slots);
    (void)CALL_NATIVE(index_rows, map, allocate(2 * (size_t)map->capacity, sizeof *map->slots));
}

NATIVE void *map_find(const Map *map, Key key)
{
    uint32_t number_plus_one = *find_slot(map, key);
    return number_plus_one ? map_row(map, number_plus_one - 1) : NULL;
}

NATIVE uint32_t map_add(Map *map, Key key)
{
    uint32_t *slot = find_slot(map, key);
    if (!*slot) {
        *(Key *)map_row(map, map->count) = key;
        *slot = ++map->count;
    }
    return *slot - 1;
}
