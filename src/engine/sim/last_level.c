#include "engine/sim/last_level.h"

#include "engine/core/pages.h"
#include "engine/sim/miss_time.h"

/* A set lists its lines, the most recently used first. Returns the line's place, or the number of
 * ways or more for a miss. */
typedef size_t LineUser(Geometry geometry, uint64_t line);

MissQueue miss_queue;
uint32_t current_tag;
struct Tally *running_tally;

static struct {
    Geometry geometry;
    void *sets;
    void (*drain)(void);
    MissListener *listener;
    uint64_t misses[ACCESS_KIND_COUNT][2]; /* of the first level and of this one */
    uint64_t ticks;
} cache;

INLINE size_t first_way(Geometry geometry, uint64_t line)
{
    return (line & (geometry.sets - 1)) * geometry.ways;
}

INLINE size_t use_line_portably(Geometry geometry, uint64_t line)
{
    uint64_t *set = (uint64_t *)cache.sets + first_way(geometry, line);
    uint64_t carried = line;
    for (size_t way = 0; way < geometry.ways; way++) {
        uint64_t old = set[way];
        set[way] = carried;
        if (old == line)
            return way;
        carried = old;
    }
    return geometry.ways;
}

/* Of two lines, the first was mostly used just before. */
INLINE void prefetch(const Miss *miss, Geometry geometry, size_t tag_size)
{
    uint64_t last = (miss->address + miss->size - 1) >> geometry.line_bits;
    __builtin_prefetch((char *)cache.sets + first_way(geometry, last) * tag_size);
}

/* An access that straddles two lines uses both, and is one miss at most. */
INLINE void drain_with(LineUser *use_line, Geometry geometry, size_t tag_size)
{
    size_t second_level_ways =
        MIN(MAX((SECOND_LEVEL_SIZE / geometry.sets) >> geometry.line_bits, 1), geometry.ways);
    uint64_t ticks = 0;
    const Miss *end = miss_queue.misses + miss_queue.count;
    for (size_t i = 0; i < PREFETCH_DISTANCE; i++)
        prefetch(&miss_queue.misses[i], geometry, tag_size);
    for (Miss *miss = miss_queue.misses; miss < end; miss++) {
        prefetch(miss + PREFETCH_DISTANCE, geometry, tag_size);
        if (SELDOM(miss->is_hit)) {
            miss_time_of_any(miss, FROM_SECOND_LEVEL);
            continue;
        }
        uint64_t first = miss->address >> geometry.line_bits;
        uint64_t last = (miss->address + miss->size - 1) >> geometry.line_bits;
        size_t place = use_line(geometry, first);
        if (SELDOM(last != first)) {
            size_t other = use_line(geometry, last);
            place = MAX(place, other);
        }
        Source source = FROM_SECOND_LEVEL;
        cache.misses[miss->kind][0]++;
        if (SELDOM(place >= second_level_ways)) {
            miss->misses_last_level = place >= geometry.ways;
            cache.misses[miss->kind][1] += miss->misses_last_level;
            source = FROM_THIRD_LEVEL + miss->misses_last_level;
        }
        ticks += miss->ticks = (uint16_t)miss_time_of(miss, source);
    }
    cache.ticks += ticks;
}

static void drain_portably(void)
{
    drain_with(use_line_portably, cache.geometry, sizeof(uint64_t));
}

#ifdef __x86_64__

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2")))

enum { LANES = 8, VECTOR_WAYS_LIMIT = 32 };

/* With this many bits in the set and the offset, the rest of a 47-bit address fits a lane. */
enum { NARROW_TAG_BITS = 16 };

/* With no branch: each way up to that of the line takes its predecessor's tag. */
INLINE AVX2 size_t use_line_with_avx2(Geometry geometry, uint64_t line)
{
    __m256i *set = (__m256i *)((uint32_t *)cache.sets + first_way(geometry, line));
    __m256i carried = _mm256_set1_epi32((int)(line >> __builtin_ctz(geometry.sets)) + 1);
    uint64_t matches = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < geometry.ways / LANES; i++)
        matches |= (uint64_t)_mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(set[i], carried))
                   << i * LANES;
    int place = __builtin_ctzll(matches | UINT64_C(1) << VECTOR_WAYS_LIMIT);
    __m256i way = _mm256_set1_epi32(place);
    __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
#pragma GCC unroll 2
    for (size_t i = 0; i < geometry.ways / LANES; i++) {
        __m256i rotated =
            _mm256_permutevar8x32_epi32(set[i], _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
        set[i] = _mm256_blendv_epi8(_mm256_blend_epi32(rotated, carried, 1), set[i],
                                    _mm256_cmpgt_epi32(lanes, way));
        carried = rotated;
        lanes = _mm256_add_epi32(lanes, _mm256_set1_epi32(LANES));
    }
    return (size_t)place;
}

static AVX2 void drain_with_avx2(void)
{
    if (geometry_equals(cache.geometry, USUAL_LAST_LEVEL))
        drain_with(use_line_with_avx2, USUAL_LAST_LEVEL, sizeof(uint32_t));
    else
        drain_with(use_line_with_avx2, cache.geometry, sizeof(uint32_t));
}

static bool start_with_avx2(Geometry geometry)
{
    if (geometry.ways % LANES != 0 || geometry.ways > VECTOR_WAYS_LIMIT ||
        (uint64_t)geometry.sets << geometry.line_bits < 1 << NARROW_TAG_BITS)
        return false;
    cache.drain = drain_with_avx2;
    cache.sets = pages_allocate_dense((size_t)geometry.sets * geometry.ways * sizeof(uint32_t));
    /* Cachegrind's cache starts with the line at address 0. A narrow tag is 0 for no line. */
    *(uint32_t *)cache.sets = 1;
    return true;
}

#else

static bool start_with_avx2(Geometry geometry UNUSED)
{
    return false;
}

#endif

void last_level_init(Geometry geometry, bool may_use_avx2, MissListener *listener)
{
    cache.geometry = geometry;
    cache.listener = listener;
    if (!listener)
        miss_filter_init(geometry);
    if (may_use_avx2 && start_with_avx2(geometry))
        return;
    cache.drain = drain_portably;
    cache.sets = pages_allocate_dense((size_t)geometry.sets * geometry.ways * sizeof(uint64_t));
}

void last_level_drain(void)
{
    cache.drain();
    if (cache.listener)
        cache.listener(miss_queue.misses, miss_queue.count);
    miss_queue.count = 0;
}

EngineCosts last_level_misses(void)
{
    last_level_drain();
    EngineCosts costs = {.events[EVENT_TICKS] = cache.ticks};
    for (AccessKind kind = 0; kind < ACCESS_KIND_COUNT; kind++) {
        events_add_misses(costs.events, kind, cache.misses[kind][0], cache.misses[kind][1]);
        for (Wait wait = 0; wait < WAIT_COUNT; wait++) {
            uint64_t count = miss_filter.counts[kind][wait];
            events_add_misses(costs.events, kind, count, 0);
            costs.events[EVENT_TICKS] += count * miss_time_of_usual(wait);
        }
    }
    return costs;
}
