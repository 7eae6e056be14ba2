#include "engine/sim/shadow.h"

#include "engine/core/pages.h"

enum { PART_LIMIT = SHADOW_PLACES / 2 };

void shadow_init(Shadow *shadow, size_t size)
{
    *shadow = (Shadow){pages_allocate(SHADOW_PLACES * sizeof(ShadowEntry)),
                       pages_allocate(PART_LIMIT * sizeof(ShadowEntry)), 0, size};
}

void *shadow_add(Shadow *shadow, uint64_t address)
{
    if (shadow->count == PART_LIMIT)
        pages_fail("--data cannot follow data that is spread over more than 128 GiB");
    ShadowEntry entry = {address >> SHADOW_PART_BITS, pages_allocate_dense(shadow->size)};
    *shadow_place(shadow, address) = shadow->parts[shadow->count++] = entry;
    return entry.memory;
}
