#include "engine/sim/recent_lines.h"

#include "engine/core/pages.h"

enum { NONE = RECENT_LIMIT, BUCKET_BITS = 12 };

typedef struct {
    uint64_t line;
    uint64_t time; /* once the first level has evicted it */
    uint32_t way;  /* NO_WAY from then on */
    uint32_t next; /* among the free entries, or the evicted ones of its bucket */
} Entry;

static Entry entries[RECENT_LIMIT];
static uint32_t first_free;
static size_t count;

static uint16_t *entry_of_way;
static uint32_t buckets[1 << BUCKET_BITS];

/* A tournament tree of keys, each an entry's number under a time that it has had. The least wins.
 */
static uint64_t tree[2 * RECENT_LIMIT];

INLINE void set_key(size_t number, uint64_t time)
{
    size_t node = RECENT_LIMIT + number;
    uint64_t key = tree[node] = time << RECENT_BITS | number;
#pragma GCC unroll 16
    for (size_t level = 0; level < RECENT_BITS; level++) {
        key = MIN(key, tree[node ^ 1]);
        tree[node >>= 1] = key;
    }
}

INLINE uint32_t *bucket_of(uint64_t line)
{
    return &buckets[line * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

/* Returns the line's entry, or NONE. */
INLINE uint32_t take_evicted(uint64_t line)
{
    uint32_t *link = bucket_of(line);
    while (*link != NONE && entries[*link].line != line)
        link = &entries[*link].next;
    uint32_t number = *link;
    if (number != NONE)
        *link = entries[number].next;
    return number;
}

bool recent_lines_find(uint64_t line, WayUse use)
{
    uint32_t number = entry_of_way[use.way];
    if (use.use != USE_MISS)
        return number != NONE;
    if (number != NONE) {
        uint32_t *bucket = bucket_of(entries[number].line);
        entries[number] = (Entry){entries[number].line, use.former_time, NO_WAY, *bucket};
        *bucket = number;
    }
    number = entry_of_way[use.way] = (uint16_t)take_evicted(line);
    if (number != NONE)
        entries[number].way = use.way;
    return number != NONE;
}

void recent_lines_add(uint64_t line, uint32_t way)
{
    uint32_t number = entry_of_way[way] = (uint16_t)first_free;
    first_free = entries[number].next;
    entries[number] = (Entry){.line = line, .way = way};
    set_key(number, data_cache.times[way]);
    count++;
}

static uint32_t find_oldest(void)
{
    for (;;) {
        uint32_t number = tree[1] % RECENT_LIMIT;
        const Entry *entry = &entries[number];
        uint64_t time = entry->way != NO_WAY ? data_cache.times[entry->way] : entry->time;
        if ((time << RECENT_BITS | number) == tree[1])
            return number;
        set_key(number, time);
    }
}

uint64_t recent_lines_make_room(void)
{
    uint32_t number = find_oldest();
    Entry *entry = &entries[number];
    if (entry->way != NO_WAY) {
        entry_of_way[entry->way] = NONE;
        first_level_take_slot(&data_cache, entry->way);
    } else {
        take_evicted(entry->line);
    }
    entry->next = first_free;
    first_free = number;
    count--;
    return entry->line;
}

uint64_t recent_lines_shrink(void)
{
    uint64_t line = recent_lines_make_room();
    set_key(first_free, UINT64_MAX);
    return line;
}

size_t recent_lines_count(void)
{
    return count;
}

void recent_lines_init(void)
{
    size_t way_count = (size_t)data_cache.geometry.sets * data_cache.geometry.ways;
    entry_of_way = pages_allocate_dense(way_count * sizeof *entry_of_way);
    for (size_t way = 0; way < way_count; way++) {
        entry_of_way[way] = NONE;
        first_level_take_slot(&data_cache, way);
    }
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        buckets[i] = NONE;
    for (size_t i = 0; i < COUNT_OF(tree); i++)
        tree[i] = UINT64_MAX;
    for (uint32_t number = 0; number < RECENT_LIMIT; number++)
        entries[number].next = number + 1;
}
