/*
 * An open-addressing index from 32-bit hashes to row numbers; the caller keeps and compares the
 * keys. It is inline because the profile reader spends much of its time here.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t hash;
    uint32_t row_plus_one; /* 0 in a free slot */
} HashSlot;

typedef struct {
    HashSlot *slots;
    uint32_t mask;
    uint32_t count;
} HashIndex;

void hash_index_init(HashIndex *index);
void hash_index_clear(HashIndex *index);

/* Fills the free slot at which a search ended, and returns the new row's number. */
uint32_t hash_index_claim(HashIndex *index, HashSlot *slot, uint32_t hash);

/* The next slot that is free or holds `hash`. `*probe` starts as the hash. */
static inline HashSlot *hash_index_next(const HashIndex *index, uint32_t hash, uint32_t *probe)
{
    for (;;) {
        HashSlot *slot = &index->slots[(*probe)++ & index->mask];
        if (slot->hash == hash || slot->row_plus_one == 0)
            return slot;
    }
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}
