#include "base/string_pool.h"

#include "base/hash_index.h"

struct StringPool {
    HashIndex index;
    GArray *strings; /* of Slice */
    GStringChunk *storage;
};

StringPool *string_pool_new(void)
{
    StringPool *pool = g_new(StringPool, 1);
    hash_index_init(&pool->index);
    pool->strings = g_array_new(FALSE, FALSE, sizeof(Slice));
    pool->storage = g_string_chunk_new(64 << 10);
    string_pool_add(pool, slice_of(""));
    return pool;
}

void string_pool_free(StringPool *pool)
{
    if (!pool)
        return;
    hash_index_clear(&pool->index);
    g_array_unref(pool->strings);
    g_string_chunk_free(pool->storage);
    g_free(pool);
}

static uint64_t load_word(const char *bytes)
{
    uint64_t word = 0;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint32_t hash_text(Slice text)
{
    /* Two lanes, so that one multiplication need not wait for the other. */
    uint64_t even = text.length;
    uint64_t odd = 0;
    for (; text.length >= 16; text = slice_skip(text, 16)) {
        even = hash_mix(even, load_word(text.start));
        odd = hash_mix(odd, load_word(text.start + 8));
    }
    char rest[16] = {0};
    memcpy(rest, text.start, text.length);
    even = hash_mix(even, load_word(rest));
    odd = hash_mix(odd, load_word(rest + 8));
    return (uint32_t)hash_mix(hash_mix(0, even), odd);
}

StringId string_pool_add(StringPool *pool, Slice text)
{
    uint32_t hash = hash_text(text);
    uint32_t probe = hash;
    HashSlot *slot = NULL;
    while ((slot = hash_index_next(&pool->index, hash, &probe))->row_plus_one != 0) {
        Slice known = g_array_index(pool->strings, Slice, slot->row_plus_one - 1);
        if (known.length == text.length && memcmp(known.start, text.start, text.length) == 0)
            return slot->row_plus_one - 1;
    }
    text.start = g_string_chunk_insert_len(pool->storage, text.start, (gssize)text.length);
    g_array_append_val(pool->strings, text);
    return hash_index_claim(&pool->index, slot, hash);
}

const char *string_pool_text(const StringPool *pool, StringId id)
{
    return g_array_index(pool->strings, Slice, id).start;
}

Slice string_pool_slice(const StringPool *pool, StringId id)
{
    return g_array_index(pool->strings, Slice, id);
}

size_t string_pool_count(const StringPool *pool)
{
    return pool->strings->len;
}

void string_pool_rename(StringPool *pool, StringId id, const char *text)
{
    g_array_index(pool->strings, Slice, id) = slice_of(g_string_chunk_insert(pool->storage, text));
}

guint string_hash(const void *text)
{
    return hash_text(slice_of(text));
}
