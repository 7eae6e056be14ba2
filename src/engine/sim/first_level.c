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

/* The way's line keeps its time, and is found again in its set. */
INLINE void release_slot(FirstLevel *cache, Geometry geometry, size_t way)
{
    LineSlot *slot = cache->way_slots[way];
    slot->line ^= (uint64_t)1 << geometry.line_bits;
    cache->spares[way].time = slot->time;
    cache->way_slots[way] = &cache->spares[way];
}

INLINE size_t find_oldest(LineSlot *const *slots, size_t count)
{
    WayTime oldest = {0, slots[0]->time};
#pragma GCC unroll 8
    for (size_t way = 1; way < count; way++)
        oldest = first_level_choose_older(oldest, (WayTime){way, slots[way]->time});
    return oldest.way;
}

/* Puts the line in its set if it is not there, and gives it its slot. */
INLINE Use take_slot(FirstLevel *cache, Geometry geometry, LineSlot *slot, uint64_t line)
{
    if (SELDOM(slot_of(geometry, slot->line) == slot_of(geometry, line))) {
        size_t first = first_level_first_way(geometry, slot->line);
        release_slot(cache, geometry,
                     first +
                         first_level_find_in_set(cache->lines + first, geometry.ways, slot->line));
    }
    size_t first = first_level_first_way(geometry, line);
    size_t place = first_level_find_in_set(cache->lines + first, geometry.ways, line);
    bool is_miss = place == geometry.ways;
    size_t way = first + (is_miss ? find_oldest(cache->way_slots + first, geometry.ways) : place);
    Use use = first_level_judge_use(is_miss, cache->lines[way], line);
    release_slot(cache, geometry, way);
    cache->way_slots[way] = slot;
    cache->lines[way] = slot->line = line;
    return use;
}

static Use use_line(FirstLevel *cache, uint64_t line)
{
    LineSlot *slot = &cache->slots[slot_of(cache->geometry, line)];
    Use use = slot->line == line ? USE_HIT
              : cache->is_usual  ? take_slot(cache, USUAL_FIRST_LEVEL, slot, line)
                                 : take_slot(cache, cache->geometry, slot, line);
    slot->time = first_level_take_time();
    return use;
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
        if (cache->is_watched)
            first_level_free_slot(cache, cache->geometry, cache->lines[way]);
        else
            release_slot(cache, cache->geometry, way);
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
        first_level_clock =
            MAX(first_level_clock,
                1 + (cache->is_watched ? cache->times[way] : cache->way_slots[way]->time));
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
    cache->lines = cache->is_usual ? cache->usual_lines
                                   : pages_allocate_dense(count_ways(cache) * sizeof *cache->lines);
    cache->way_slots = cache->is_usual
                           ? cache->usual_way_slots
                           : pages_allocate_dense(count_ways(cache) * sizeof(LineSlot *));
    cache->spares = pages_allocate_dense(count_ways(cache) * sizeof *cache->spares);
    for (size_t way = 0; way < count_ways(cache); way++) {
        cache->lines[way] = NO_LINE;
        cache->way_slots[way] = &cache->spares[way];
    }
    /* Cachegrind's caches start with the line at address 0, which a very long line can show. */
    first_level_free_slot(cache, geometry, 0);
    use_line(cache, 0);
}

void first_level_watch_data(uint64_t *times)
{
    data_cache.times = times;
    for (size_t way = 0; way < count_ways(&data_cache); way++) {
        release_slot(&data_cache, data_cache.geometry, way);
        data_cache.times[way] = data_cache.spares[way].time;
    }
    data_cache.is_watched = true;
}

void first_level_init(Geometry of_instructions, Geometry of_data)
{
    init_cache(&instruction_cache, of_instructions);
    init_cache(&data_cache, of_data);
}
