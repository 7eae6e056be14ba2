#include "base/hash_index.h"

#include "base/heap.h"

enum { FIRST_SIZE = 64, GROWTH = 4 };

void hash_index_init(HashIndex *index)
{
    *index = (HashIndex){.slots = g_new0(HashSlot, FIRST_SIZE), .mask = FIRST_SIZE - 1};
}

void hash_index_clear(HashIndex *index)
{
    g_clear_pointer(&index->slots, g_free);
}

static void grow(HashIndex *index)
{
    size_t old_size = (size_t)index->mask + 1;
    HashSlot *slots = g_new0(HashSlot, old_size * GROWTH);
    heap_expect_filling(slots, old_size * GROWTH * sizeof *slots);
    uint32_t mask = (uint32_t)(old_size * GROWTH - 1);
    for (size_t i = 0; i < old_size; i++) {
        if (index->slots[i].row_plus_one == 0)
            continue;
        uint32_t probe = index->slots[i].hash;
        while (slots[probe & mask].row_plus_one != 0)
            probe++;
        slots[probe & mask] = index->slots[i];
    }
    g_free(index->slots);
    index->slots = slots;
    index->mask = mask;
}

uint32_t hash_index_claim(HashIndex *index, HashSlot *slot, uint32_t hash)
{
    uint32_t row = index->count++;
    *slot = (HashSlot){hash, row + 1};
    if (index->count > index->mask / 2)
        grow(index);
    return row;
}
