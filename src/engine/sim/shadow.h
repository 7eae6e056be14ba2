/* Memory of the engine's for each part of the program's, made when that part is first used. */
#pragma once

#include "engine/core/basics.h"

enum { SHADOW_PART_BITS = 18, SHADOW_PLACES = 1 << 20 };

typedef struct {
    uint64_t part; /* its address, shifted */
    void *memory;
} ShadowEntry;

typedef struct {
    ShadowEntry *places; /* a hash table */
    ShadowEntry *parts;  /* the same entries, in the order in which they were added */
    size_t count, size;
} Shadow;

/* Each part gets `size` bytes of zeros. */
void shadow_init(Shadow *shadow, size_t size);

INLINE ShadowEntry *shadow_place(const Shadow *shadow, uint64_t address)
{
    uint64_t part = address >> SHADOW_PART_BITS;
    for (uint64_t probe = part + (part >> 16) * 257;; probe++) {
        ShadowEntry *entry = &shadow->places[probe % SHADOW_PLACES];
        if (entry->part == part || !entry->memory)
            return entry;
    }
}

/* NULL for a part that is new. */
INLINE void *shadow_find(const Shadow *shadow, uint64_t address)
{
    return shadow_place(shadow, address)->memory;
}

void *shadow_add(Shadow *shadow, uint64_t address);

INLINE void *shadow_find_or_add(Shadow *shadow, uint64_t address)
{
    void *memory = shadow_find(shadow, address);
    return SELDOM(!memory) ? shadow_add(shadow, address) : memory;
}
