#include "engine/sim/first_level.h"

#include "engine/core/pages.h"
#include "engine/sim/last_level.h"

/* No line starts here. */
#define NO_LINE ((uint64_t)1)

/* Is added to the line of a way. */
#define WAS_UNMAPPED (UINT64_C(1) << 63)

FirstLevel instruction_cache, data_cache;
uint64_t first_level_clock;

static size_t count_ways(const FirstLevel *cache)
{
    return (size_t)cache->geometry.sets * cache->geometry.ways;
}

INLINE bool fits_room(Geometry geometry)
{
    return (size_t)geometry.sets * geometry.ways <= SLOTTED_WAY_LIMIT;
}

/* Returns `count` if the set lacks the line. */
INLINE size_t find_line(const uint64_t *lines, size_t count, uint64_t line)
{
#pragma GCC unroll 8
    for (size_t way = 0; way < count; way++)
        if (SELDOM((lines[way] & ~WAS_UNMAPPED) == line))
            return way;
    return count;
}

INLINE size_t find_oldest(const uint64_t *times, size_t count)
{
    size_t oldest = 0;
    uint64_t time = times[0];
#pragma GCC unroll 8
    for (size_t way = 1; way < count; way++) {
#ifdef __x86_64__
        /* A compiler would branch here, and the branch cannot be predicted. */
        __asm__("cmp %[time], %[other]; cmovb %[other], %[time]; cmovb %[way], %[oldest]"
                : [time] "+&r"(time), [oldest] "+&r"(oldest)
                : [other] "r"(times[way]), [way] "r"(way)
                : "cc");
#else
        oldest = times[way] < time ? way : oldest;
        time = MIN(times[way], time);
#endif
    }
    return oldest;
}

/* Another line that has the slot loses it, and is found again in its set. */
INLINE void free_slot(FirstLevel *cache, Geometry geometry, uint64_t line)
{
    cache->slots[slot_of(geometry, line)] = (line ^ (uint64_t)1 << geometry.line_bits) << WAY_BITS;
}

void first_level_take_slot(FirstLevel *cache, size_t way)
{
    free_slot(cache, cache->geometry, cache->lines[way]);
}

INLINE bool use_way(FirstLevel *cache, Geometry geometry, uint64_t line, WayUse *result)
{
    uint64_t *times = fits_room(geometry) ? cache->room : cache->times;
    uint64_t *lines = times + (size_t)geometry.sets * geometry.ways;
    size_t way = first_level_find(cache, geometry, line, 0);
    bool has_slot = way != NO_WAY;
    Use use = USE_HIT;
    if (!has_slot) {
        size_t first = (line >> geometry.line_bits & (geometry.sets - 1)) * geometry.ways;
        size_t place = find_line(lines + first, geometry.ways, line);
        bool is_miss = place == geometry.ways;
        way = first + (is_miss ? find_oldest(times + first, geometry.ways) : place);
        use = is_miss ? USE_MISS : lines[way] != line ? USE_HIT_AFTER_UNMAPPING : USE_HIT;
        free_slot(cache, geometry, lines[way]);
        lines[way] = line;
        if (SELDOM(bits_beyond_slot(line) || !fits_room(geometry)))
            free_slot(cache, geometry, line);
        else
            cache->slots[slot_of(geometry, line)] = (line << WAY_BITS) - way;
    }
    *result = (WayUse){use, (uint32_t)way, times[way], first_level_clock + 1};
    times[way] = first_level_clock + 1;
    first_level_clock += 2;
    return has_slot;
}

static __attribute__((noinline)) bool use_way_of_any(FirstLevel *cache, uint64_t line,
                                                     WayUse *result)
{
    return use_way(cache, cache->geometry, line, result);
}

static Use use_line(FirstLevel *cache, uint64_t line)
{
    WayUse result;
    if (cache->is_usual)
        use_way(cache, USUAL_FIRST_LEVEL, line, &result);
    else
        use_way(cache, cache->geometry, line, &result);
    return result.use;
}

bool first_level_use_data(uint64_t line, WayUse *result)
{
    return data_cache.is_usual ? use_way(&data_cache, USUAL_FIRST_LEVEL, line, result)
                               : use_way_of_any(&data_cache, line, result);
}

uint64_t first_level_data_line(size_t way)
{
    return data_cache.lines[way] & ~WAS_UNMAPPED;
}

/* An access that straddles two lines uses both, and is one miss at most. */
INLINE bool simulate(FirstLevel *cache, uint64_t address, uint32_t size, uint64_t instruction,
                     AccessKind kind, Wait wait)
{
    uint64_t mask = ~(uint64_t)0 << cache->geometry.line_bits;
    uint64_t last = (address + size - 1) & mask;
    Use use = use_line(cache, address & mask);
    if (last != (address & mask))
        use |= use_line(cache, last);
    return use != USE_HIT &&
           last_level_enqueue(address, size, instruction, kind, wait, !(use & USE_MISS));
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
    for (size_t way = 0; way < count_ways(cache); way++) {
        if (cache->lines[way] - start >= size)
            continue;
        first_level_take_slot(cache, way);
        cache->lines[way] |= WAS_UNMAPPED;
    }
}

void first_level_note_unmapped(uint64_t start, uint64_t size)
{
    note_unmapped(&instruction_cache, start, size);
    note_unmapped(&data_cache, start, size);
}

static void move_clock_past(const FirstLevel *cache)
{
    for (size_t way = 0; way < count_ways(cache); way++)
        first_level_clock = MAX(first_level_clock, cache->times[way] + 1);
}

void first_level_restore_clock(void)
{
    move_clock_past(&instruction_cache);
    move_clock_past(&data_cache);
}

static void init_cache(FirstLevel *cache, Geometry geometry)
{
    cache->geometry = geometry;
    cache->is_usual = geometry_equals(geometry, USUAL_FIRST_LEVEL);
    cache->times = fits_room(geometry)
                       ? cache->room
                       : pages_allocate_dense(2 * count_ways(cache) * sizeof *cache->times);
    cache->lines = cache->times + count_ways(cache);
    for (size_t way = 0; way < count_ways(cache); way++)
        cache->lines[way] = NO_LINE;
    /* Cachegrind's caches start with the line at address 0, which a very long line can show. */
    free_slot(cache, geometry, 0);
    use_line(cache, 0);
}

void first_level_init(Geometry of_instructions, Geometry of_data)
{
    init_cache(&instruction_cache, of_instructions);
    init_cache(&data_cache, of_data);
}
