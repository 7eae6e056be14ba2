#include "engine/sim/first_level.h"

#include "engine/core/pages.h"
#include "engine/sim/first_level_use.h"
#include "engine/sim/last_level.h"

/* No line starts here. */
#define NO_LINE ((uint64_t)1)

FirstLevel instruction_cache, data_cache;
uint64_t first_level_clock;

static size_t count_ways(const FirstLevel *cache)
{
    return (size_t)cache->geometry.sets * cache->geometry.ways;
}

static Use use_line(FirstLevel *cache, uint64_t line)
{
    WayUse result;
    if (cache->is_usual)
        first_level_use(cache, USUAL_FIRST_LEVEL, line, &result);
    else
        first_level_use(cache, cache->geometry, line, &result);
    return result.use;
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
        first_level_free_slot(cache, cache->geometry, cache->lines[way]);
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
    cache->times = first_level_fits_room(geometry)
                       ? cache->room
                       : pages_allocate_dense(2 * count_ways(cache) * sizeof *cache->times);
    cache->lines = cache->times + count_ways(cache);
    for (size_t way = 0; way < count_ways(cache); way++)
        cache->lines[way] = NO_LINE;
    /* Cachegrind's caches start with the line at address 0, which a very long line can show. */
    first_level_free_slot(cache, geometry, 0);
    use_line(cache, 0);
}

void first_level_init(Geometry of_instructions, Geometry of_data)
{
    init_cache(&instruction_cache, of_instructions);
    init_cache(&data_cache, of_data);
}
