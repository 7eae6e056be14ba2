#include "model/caches.h"

#include <inttypes.h>

const char *const cache_names[CACHE_COUNT] = {"I1", "D1", "LL"};

const Cache cache_defaults[CACHE_COUNT] = {{32768, 8, 64}, {32768, 8, 64}, {8388608, 16, 64}};

static bool is_power_of_two(int64_t value)
{
    return value > 0 && (value & (value - 1)) == 0;
}

static bool take_size(Slice *text, int64_t *value)
{
    Slice word = slice_trim(slice_take_until(text, ','));
    int suffix = word.length > 0 ? g_ascii_toupper(word.start[word.length - 1]) : 0;
    int shift = suffix == 'K' ? 10 : suffix == 'M' ? 20 : 0;
    word.length -= shift > 0;
    if (!number_parse(word, value) || *value < 1 || *value > INT32_MAX >> shift)
        return false;
    *value <<= shift;
    return true;
}

const char *cache_parse(const char *text, Cache *cache)
{
    Slice rest = slice_of(text);
    if (!take_size(&rest, &cache->size) || !take_size(&rest, &cache->ways) ||
        !take_size(&rest, &cache->line_size) || rest.length > 0)
        return "is not SIZE,WAYS,LINE with each from 1 to below 2 GiB, such as 32768,8,64";
    if (cache->line_size < 32 || !is_power_of_two(cache->line_size))
        return "needs a line size that is a power of two, and at least 32";
    int64_t set_size = cache->ways * cache->line_size;
    if (cache->size % set_size != 0 || !is_power_of_two(cache->size / set_size))
        return "needs a number of sets, SIZE / (WAYS x LINE), that is a power of two";
    if (cache->size == cache->line_size)
        return "needs room for more than one line";
    return NULL;
}

char *caches_describe(const Cache caches[CACHE_COUNT])
{
    GString *text = g_string_new("");
    for (CacheLevel level = 0; level < CACHE_COUNT; level++) {
        const Cache *cache = &caches[level];
        if (cache->size == 0)
            return g_string_free(g_string_truncate(text, 0), FALSE);
        g_string_append_printf(text, "%s%s=%" PRId64 "/%" PRId64 "/%" PRId64, level > 0 ? " " : "",
                               cache_names[level], cache->size, cache->ways, cache->line_size);
    }
    return g_string_free(text, FALSE);
}
