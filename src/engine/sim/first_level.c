#include "engine/sim/first_level.h"

#include "engine/core/pages.h"
#include "engine/sim/last_level.h"

/* No line starts here. */
#define NO_LINE ((uint64_t)1)

typedef struct Displaced {
    uint64_t time;
    uint64_t line;
    bool was_unmapped;
} Displaced;

FirstLevel instruction_cache, data_cache;
uint64_t first_level_clock;

INLINE size_t set_of(Geometry geometry, uint64_t line)
{
    return line >> geometry.line_bits & (geometry.sets - 1);
}

INLINE uint64_t **find_oldest(uint64_t **set, size_t ways)
{
    uint64_t **oldest = set;
    uint64_t time = **set;
#pragma GCC unroll 8
    for (size_t way = 1; way < ways; way++) {
#ifdef __x86_64__
        /* A compiler would branch here, and the branch cannot be predicted. */
        __asm__("cmp %[time], %[other]; cmovb %[other], %[time]; cmovb %[way], %[oldest]"
                : [time] "+&r"(time), [oldest] "+&r"(oldest)
                : [other] "r"(*set[way]), [way] "r"(set + way)
                : "cc");
#else
        oldest = *set[way] < time ? set + way : oldest;
        time = MIN(*set[way], time);
#endif
    }
    return oldest;
}

/* A free slot holds a line that belongs in another slot, and so matches no address. */
INLINE void free_slot(FirstLevel *cache, Geometry geometry, size_t slot)
{
    cache->lines[slot] ^= (uint64_t)1 << geometry.line_bits;
}

/* Returns the way that holds the line, or SIZE_MAX. */
INLINE size_t find_displaced(const FirstLevel *cache, Geometry geometry, uint64_t line)
{
    size_t first = set_of(geometry, line) * geometry.ways;
    size_t found = SIZE_MAX;
#pragma GCC unroll 8
    for (size_t way = 0; way < geometry.ways; way++)
        found = cache->displaced[first + way].line == line ? first + way : found;
    return found;
}

INLINE void displace_way(FirstLevel *cache, size_t slot, size_t way)
{
    cache->displaced[way] = (Displaced){cache->times[slot], cache->lines[slot], false};
    cache->ways[way] = &cache->displaced[way].time;
    cache->displaced_counts[set_of(cache->geometry, cache->lines[slot])]++;
}

static void displace(FirstLevel *cache, size_t slot)
{
    size_t first = set_of(cache->geometry, cache->lines[slot]) * cache->geometry.ways;
    for (size_t way = first; way < first + cache->geometry.ways; way++)
        if (cache->ways[way] == &cache->times[slot])
            displace_way(cache, slot, way);
}

void first_level_take_slot(FirstLevel *cache, size_t way)
{
    if (cache->ways[way] == &cache->displaced[way].time)
        return;
    size_t slot = (size_t)(cache->ways[way] - cache->times);
    displace_way(cache, slot, way);
    free_slot(cache, cache->geometry, slot);
}

INLINE void empty_way(FirstLevel *cache, Geometry geometry, uint64_t **way)
{
    size_t index = (size_t)(way - cache->ways);
    if (*way == &cache->displaced[index].time) {
        cache->displaced[index].line = NO_LINE;
        cache->displaced_counts[index / geometry.ways]--;
    } else {
        free_slot(cache, geometry, (size_t)(*way - cache->times));
    }
}

INLINE WayUse use_way(FirstLevel *cache, Geometry geometry, uint64_t line)
{
    size_t set = set_of(geometry, line);
    size_t slot = slot_of(geometry, line);
    WayUse result = {USE_HIT, NO_WAY, 0};
    if (cache->lines[slot] != line) {
        size_t index =
            cache->displaced_counts[set] > 0 ? find_displaced(cache, geometry, line) : SIZE_MAX;
        bool is_miss = index == SIZE_MAX;
        uint64_t **way = is_miss ? find_oldest(cache->ways + set * geometry.ways, geometry.ways)
                                 : &cache->ways[index];
        result = (WayUse){is_miss                                ? USE_MISS
                          : cache->displaced[index].was_unmapped ? USE_HIT_AFTER_UNMAPPING
                                                                 : USE_HIT,
                          (uint32_t)(way - cache->ways), **way};
        empty_way(cache, geometry, way);
        if (slot_of(geometry, cache->lines[slot]) == slot)
            displace(cache, slot);
        cache->lines[slot] = line;
        *way = &cache->times[slot];
    }
    cache->times[slot] = first_level_clock + 1;
    first_level_clock += 2;
    return result;
}

static Use use_line(FirstLevel *cache, uint64_t line)
{
    return use_way(cache, cache->geometry, line).use;
}

WayUse first_level_use_data(uint64_t line)
{
    return data_cache.is_usual ? use_way(&data_cache, USUAL_FIRST_LEVEL, line)
                               : use_way(&data_cache, data_cache.geometry, line);
}

/* An access that straddles two lines uses both, and is one miss at most. */
static __attribute__((noinline)) bool simulate_any(uint64_t address, uint32_t size,
                                                   uint64_t instruction, AccessKind kind, Wait wait)
{
    FirstLevel *cache = kind == ACCESS_FETCH ? &instruction_cache : &data_cache;
    uint64_t mask = ~(uint64_t)0 << cache->geometry.line_bits;
    uint64_t last = (address + size - 1) & mask;
    Use use = use_line(cache, address & mask);
    if (last != (address & mask))
        use |= use_line(cache, last);
    return use != USE_HIT &&
           last_level_enqueue((Miss){address, instruction, current_tag, (uint8_t)size,
                                     (uint8_t)wait, (uint8_t)kind, .is_hit = !(use & USE_MISS)});
}

/*
 * A short cut for the usual miss: in one line, with a free slot, and no displaced line in its set.
 */
INLINE bool simulate(FirstLevel *cache, uint64_t address, uint32_t size, uint64_t instruction,
                     AccessKind kind, Wait wait)
{
    const Geometry geometry = USUAL_FIRST_LEVEL;
    size_t set = set_of(geometry, address);
    size_t slot = slot_of(geometry, address);
    if (SELDOM(!cache->is_usual || (address ^ (address + size - 1)) >> geometry.line_bits ||
               slot_of(geometry, cache->lines[slot]) == slot || cache->displaced_counts[set] > 0))
        return simulate_any(address, size, instruction, kind, wait);
    bool is_full = last_level_enqueue((Miss){address, instruction, current_tag, (uint8_t)size,
                                             (uint8_t)wait, (uint8_t)kind, .is_hit = false});
    cache->lines[slot] = address >> geometry.line_bits << geometry.line_bits;
    uint64_t **way = find_oldest(cache->ways + set * geometry.ways, geometry.ways);
    free_slot(cache, geometry, (size_t)(*way - cache->times));
    *way = &cache->times[slot];
    cache->times[slot] = first_level_clock + 1;
    first_level_clock += 2;
    return is_full;
}

bool first_level_fetch(uint64_t address, uint8_t size)
{
    return simulate(&instruction_cache, address, size, address, ACCESS_FETCH, WAIT_USUAL);
}

bool first_level_read(uint64_t address, uint8_t size, uint64_t instruction, Wait wait)
{
    return simulate(&data_cache, address, size, instruction, ACCESS_READ, wait);
}

bool first_level_write(uint64_t address, uint8_t size, uint64_t instruction)
{
    return simulate(&data_cache, address, size, instruction, ACCESS_WRITE, WAIT_OVERLAPPED);
}

/* Such a line must stay, as it does in cachegrind. */
static void note_unmapped(FirstLevel *cache, uint64_t start, uint64_t size)
{
    for (size_t way = 0; way < (size_t)cache->geometry.sets * cache->geometry.ways; way++) {
        Displaced *displaced = &cache->displaced[way];
        size_t slot =
            (size_t)((uintptr_t)cache->ways[way] - (uintptr_t)cache->times) / sizeof(uint64_t);
        bool has_slot = cache->ways[way] != &displaced->time;
        if ((has_slot ? cache->lines[slot] : displaced->line) - start >= size)
            continue;
        first_level_take_slot(cache, way);
        displaced->was_unmapped = true;
    }
}

void first_level_note_unmapped(uint64_t start, uint64_t size)
{
    note_unmapped(&instruction_cache, start, size);
    note_unmapped(&data_cache, start, size);
}

static void init_cache(FirstLevel *cache, Geometry geometry)
{
    size_t way_count = (size_t)geometry.sets * geometry.ways;
    cache->geometry = geometry;
    cache->is_usual = geometry_equals(geometry, USUAL_FIRST_LEVEL);
    cache->ways = pages_allocate_dense(way_count * sizeof *cache->ways);
    cache->displaced = pages_allocate_dense(way_count * sizeof *cache->displaced);
    cache->displaced_counts = pages_allocate_dense(geometry.sets * sizeof *cache->displaced_counts);
    for (size_t way = 0; way < way_count; way++) {
        cache->displaced[way].line = NO_LINE;
        cache->ways[way] = &cache->displaced[way].time;
        cache->displaced_counts[way / geometry.ways]++;
    }
    /* Cachegrind's caches start with the line at address 0, which a very long line can show. */
    free_slot(cache, geometry, 0);
    use_line(cache, 0);
}

void first_level_init(Geometry of_instructions, Geometry of_data)
{
    init_cache(&instruction_cache, of_instructions);
    init_cache(&data_cache, of_data);
}
