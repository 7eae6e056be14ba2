/* Rows that are found by a key, and numbered from 1 in the order in which they were added. */
#pragma once

#include "engine/core/hash.h"

/* Each row starts with one. */
typedef struct {
    uint64_t value;
    uint32_t owner, kind;
} Key;

typedef struct {
    uint8_t *rows;
    uint32_t *slots;
    uint32_t row_size, count, limit, mask;
} Table;

/* `limit` is the most rows, and is lowered under a ulimit -v. */
void table_init(Table *table, size_t row_size, size_t limit);

void table_clear(Table *table);

static inline bool table_is_full(const Table *table)
{
    return table->count + 1 >= table->limit;
}

static inline bool table_has_room_for(const Table *table, size_t count)
{
    return table->count + count < table->limit;
}

static inline void *table_row(const Table *table, uint32_t number)
{
    return table->rows + (size_t)number * table->row_size;
}

static inline uint64_t key_hash(Key key)
{
    return hash_mix(key.value, (uint64_t)key.owner << 32 | key.kind);
}

INLINE bool keys_are_equal(Key a, Key b)
{
    return a.value == b.value && a.owner == b.owner && a.kind == b.kind;
}

/* The slot that holds the key's row, or else a free one. */
INLINE uint32_t *table_slot(const Table *table, Key key)
{
    for (uint64_t probe = key_hash(key);; probe++) {
        uint32_t *slot = &table->slots[probe & table->mask];
        const Key *known = table_row(table, *slot);
        if (*slot == 0 || keys_are_equal(*known, key))
            return slot;
    }
}

/* Fetches the first `size` bytes of the rows that these keys most likely have. */
INLINE void table_prefetch(const Table *table, const Key *keys, size_t count, size_t size)
{
    enum { LINE_SIZE = 64 };
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&table->slots[key_hash(keys[i]) & table->mask]);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *row = table_row(table, table->slots[key_hash(keys[i]) & table->mask]);
        for (size_t done = 0; done < size; done += LINE_SIZE)
            __builtin_prefetch(row + done);
    }
}

/* 0 if there is no such row. */
INLINE uint32_t table_find(const Table *table, Key key)
{
    return *table_slot(table, key);
}

/* Whether any number, even one from before the table was cleared, is that of the key's row. */
INLINE bool table_has_at(const Table *table, uint32_t number, Key key)
{
    return number - 1 < table->count && keys_are_equal(*(const Key *)table_row(table, number), key);
}

/* For a new key, in a table that is not full. The rest of the row is zeros. */
uint32_t table_add(Table *table, Key key);

/* For a table that is not full, or has the key. */
static inline uint32_t table_find_or_add(Table *table, Key key)
{
    uint32_t number = table_find(table, key);
    return number != 0 ? number : table_add(table, key);
}
