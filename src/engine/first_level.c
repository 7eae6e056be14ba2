#include "engine/first_level.h"

#include "engine/last_level.h"

#define INLINE static inline __attribute__((always_inline))

/* No line starts here. */
#define NO_LINE ((Addr)1)

enum { USUAL_WAYS = 8 };

struct Way {
    const uint64_t *time; /* in the line's slot, or `own_time` if it has none */
    Addr line;
    uint64_t own_time;
};

FirstLevel instruction_cache, data_cache;
uint64_t first_level_clock;

INLINE size_t set_of(const FirstLevel *cache, Addr line)
{
    return line >> cache->geometry.line_bits & (cache->geometry.sets - 1);
}

INLINE Way *find_way(const FirstLevel *cache, Addr line)
{
    Way *set = cache->ways + set_of(cache, line) * cache->geometry.ways;
    for (Way *way = set; way < set + cache->geometry.ways; way++)
        if (way->line == line)
            return way;
    return NULL;
}

INLINE Way *find_oldest(Way *set, size_t ways)
{
    Way *oldest = set;
    uint64_t time = *set->time;
#pragma GCC unroll 8
    for (Way *way = set + 1; way < set + ways; way++) {
        /* A compiler would branch here, and the branch cannot be predicted. */
        __asm__("cmp %[time], %[other]; cmovb %[other], %[time]; cmovb %[way], %[oldest]"
                : [time] "+&r"(time), [oldest] "+&r"(oldest)
                : [other] "r"(*way->time), [way] "r"(way)
                : "cc");
    }
    return oldest;
}

/* A free slot holds a line that belongs in another slot, and so matches no address. */
INLINE Addr free_slot_line(const FirstLevel *cache, Addr line)
{
    return line ^ (Addr)1 << cache->geometry.line_bits;
}

INLINE void evict(FirstLevel *cache, const Way *way)
{
    if (LIKELY(way->time != &way->own_time))
        cache->lines[way->time - cache->times] = free_slot_line(cache, way->line);
    else if (way->line != NO_LINE)
        cache->displaced_counts[set_of(cache, way->line)]--;
}

INLINE void take_slot(FirstLevel *cache, Way *way, Addr line, uint32_t slot)
{
    Addr other = cache->lines[slot];
    Way *owner = UNLIKELY(first_level_slot(cache, other) == slot) ? find_way(cache, other) : NULL;
    if (owner) {
        owner->own_time = cache->times[slot];
        owner->time = &owner->own_time;
        cache->displaced_counts[set_of(cache, other)]++;
    }
    cache->lines[slot] = way->line = line;
    way->time = &cache->times[slot];
}

/* Returns true if the line was not resident. */
INLINE bool give_slot(FirstLevel *cache, Addr line, uint32_t slot)
{
    size_t set = set_of(cache, line);
    size_t ways = cache->geometry.ways;
    Way *way = UNLIKELY(cache->displaced_counts[set] > 0) ? find_way(cache, line) : NULL;
    bool is_miss = !way;
    if (is_miss)
        way = ways == USUAL_WAYS ? find_oldest(cache->ways + set * USUAL_WAYS, USUAL_WAYS)
                                 : find_oldest(cache->ways + set * ways, ways);
    evict(cache, way);
    take_slot(cache, way, line, slot);
    return is_miss;
}

INLINE bool use_line(FirstLevel *cache, Addr line)
{
    uint32_t slot = first_level_slot(cache, line);
    bool is_miss = cache->lines[slot] != line && give_slot(cache, line, slot);
    cache->times[slot] = first_level_clock + 1;
    first_level_clock += 2;
    return is_miss;
}

/* An access that straddles two lines uses both, and is one miss at most. */
INLINE bool simulate(FirstLevel *cache, Miss access)
{
    Addr mask = ~(Addr)0 << cache->geometry.line_bits;
    Addr first = access.address & mask;
    Addr last = (access.address + access.size - 1) & mask;
    bool is_miss = use_line(cache, first);
    if (UNLIKELY(last != first))
        is_miss |= use_line(cache, last);
    return is_miss && last_level_enqueue(access);
}

bool first_level_fetch(Addr address, uint8_t size)
{
    return simulate(&instruction_cache, (Miss){address, address, size, EVENT_IR});
}

bool first_level_read(Addr address, uint8_t size, Addr instruction)
{
    return simulate(&data_cache, (Miss){address, instruction, size, EVENT_DR});
}

bool first_level_write(Addr address, uint8_t size, Addr instruction)
{
    return simulate(&data_cache, (Miss){address, instruction, size, EVENT_DW});
}

static void init_cache(FirstLevel *cache, Geometry geometry)
{
    size_t way_count = (size_t)geometry.sets * geometry.ways;
    cache->geometry = geometry;
    cache->slot_shift = MAX(32 - SLOT_BITS, geometry.line_bits);
    cache->slot_factor = 1U << (cache->slot_shift - geometry.line_bits);
    cache->displaced_counts = VG_(calloc)("sets", geometry.sets, sizeof *cache->displaced_counts);
    cache->ways = VG_(malloc)("ways", way_count * sizeof *cache->ways);
    for (Way *way = cache->ways; way < cache->ways + way_count; way++)
        *way = (Way){&way->own_time, NO_LINE, 0};
    /* Cachegrind's caches start with the line at address 0, which a very long line can show. */
    cache->lines[0] = free_slot_line(cache, 0);
    use_line(cache, 0);
}

void first_level_init(void)
{
    init_cache(&instruction_cache, options.instructions);
    init_cache(&data_cache, options.data);
}
