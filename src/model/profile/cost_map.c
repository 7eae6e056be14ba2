#include "model/profile/cost_map.h"

#include "base/heap.h"

void cost_map_init(CostMap *map, size_t width)
{
    *map = (CostMap){.width = width};
    hash_index_init(&map->index);
}

void cost_map_clear(CostMap *map)
{
    hash_index_clear(&map->index);
    g_free(map->keys);
    g_free(map->costs);
    *map = (CostMap){0};
}

void cost_map_empty(CostMap *map)
{
    memset(map->index.slots, 0, ((size_t)map->index.mask + 1) * sizeof *map->index.slots);
    map->index.count = 0;
}

static inline uint32_t hash_key(CostKey key)
{
    return (uint32_t)hash_mix(hash_mix(0, key.words[0]), key.words[1]);
}

/* The key's slot, or else a free one. */
static inline HashSlot *find_slot(const CostMap *map, CostKey key, uint32_t hash)
{
    for (uint32_t probe = hash;;) {
        HashSlot *slot = hash_index_next(&map->index, hash, &probe);
        const CostKey *known = slot->row_plus_one != 0 ? &map->keys[slot->row_plus_one - 1] : &key;
        if (known->words[0] == key.words[0] && known->words[1] == key.words[1])
            return slot;
    }
}

void cost_map_prefetch(const CostMap *map, CostKey key)
{
    __builtin_prefetch(&map->index.slots[hash_key(key) & map->index.mask]);
}

bool cost_map_find(const CostMap *map, CostKey key, uint32_t *row)
{
    uint32_t found = find_slot(map, key, hash_key(key))->row_plus_one;
    if (found != 0)
        *row = found - 1;
    return found != 0;
}

uint32_t cost_map_insert(CostMap *map, CostKey key)
{
    uint32_t hash = hash_key(key);
    HashSlot *slot = find_slot(map, key, hash);
    if (slot->row_plus_one != 0)
        return slot->row_plus_one - 1;
    uint32_t row = hash_index_claim(&map->index, slot, hash);
    if (row == map->capacity) {
        map->capacity = MAX(2 * map->capacity, 64);
        map->keys = g_renew(CostKey, map->keys, map->capacity);
        map->costs = g_renew(int64_t, map->costs, map->capacity * map->width);
        heap_expect_filling(map->costs, map->capacity * map->width * sizeof *map->costs);
    }
    map->keys[row] = key;
    memset(cost_map_row(map, row), 0, map->width * sizeof *map->costs);
    return row;
}

bool costs_add(int64_t *sum, const int64_t *more, size_t width, int64_t sign)
{
    for (size_t i = 0; i < width; i++) {
        int64_t signed_cost = 0;
        if (__builtin_mul_overflow(more[i], sign, &signed_cost) ||
            __builtin_add_overflow(sum[i], signed_cost, &sum[i]))
            return false;
    }
    return true;
}

bool costs_are_zero(const int64_t *costs, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (costs[i] != 0)
            return false;
    return true;
}
