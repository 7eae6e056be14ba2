#include "engine/last_level.h"

#include "engine/options.h"
#include "engine/pages.h"
#include "engine/profile.h"

#include <immintrin.h>

#define INLINE static inline __attribute__((always_inline))
#define AVX2 __attribute__((target("avx2")))

enum { LANES = 4, USUAL_WAYS = 16, VECTOR_WAYS_LIMIT = 32, PREFETCH_DISTANCE = 8 };

/* A set lists its lines' numbers, the most recently used first. Returns true for a miss. */
typedef bool SetUser(uint64_t *set, size_t ways, uint64_t line);

MissQueue miss_queue;

static uint64_t *sets;
static EngineCosts misses;
static void (*drain)(void);

INLINE bool use_set_portably(uint64_t *set, size_t ways, uint64_t line)
{
    uint64_t carried = line;
    for (size_t way = 0; way < ways; way++) {
        uint64_t old = set[way];
        set[way] = carried;
        if (old == line)
            return false;
        carried = old;
    }
    return true;
}

/* The same with no branch: each way up to that of the line takes its predecessor's. */
INLINE AVX2 bool use_set_with_avx2(uint64_t *set, size_t ways, uint64_t line)
{
    __m256i *vectors = (__m256i *)set;
    __m256i carried = _mm256_set1_epi64x((long long)line);
    uint64_t matches = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < ways / LANES; i++)
        matches |= (uint64_t)_mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(vectors[i], carried))
                   << i * LANES;
    __m256i distance =
        _mm256_set1_epi64x(__builtin_ctzll(matches | UINT64_C(1) << VECTOR_WAYS_LIMIT));
#pragma GCC unroll 4
    for (size_t i = 0; i < ways / LANES; i++) {
        __m256i rotated = _mm256_permute4x64_epi64(vectors[i], _MM_SHUFFLE(2, 1, 0, 3));
        __m256i stays = _mm256_cmpgt_epi64(_mm256_setr_epi64x(0, 1, 2, 3), distance);
        vectors[i] = _mm256_blendv_epi8(_mm256_blend_epi32(rotated, carried, 3), vectors[i], stays);
        carried = rotated;
        distance = _mm256_sub_epi64(distance, _mm256_set1_epi64x(LANES));
    }
    return matches == 0;
}

/* An access that straddles two lines uses both, and is one miss at most. */
INLINE void drain_with(SetUser *use_set, size_t ways)
{
    uint32_t line_bits = options.last_level.line_bits;
    uint64_t set_mask = options.last_level.sets - 1;
    size_t count = miss_queue.count;
    for (size_t i = 0; i < count; i++) {
        Addr ahead = miss_queue.misses[(i + PREFETCH_DISTANCE) % MISS_QUEUE_SIZE].address;
        __builtin_prefetch(sets + (ahead >> line_bits & set_mask) * ways);
        __builtin_prefetch(sets + (ahead >> line_bits & set_mask) * ways + ways - 1);

        const Miss *miss = &miss_queue.misses[i];
        uint64_t first = miss->address >> line_bits;
        uint64_t last = (miss->address + miss->size - 1) >> line_bits;
        bool is_miss = use_set(sets + (first & set_mask) * ways, ways, first);
        if (UNLIKELY(last != first))
            is_miss |= use_set(sets + (last & set_mask) * ways, ways, last);
        misses.events[miss->event + 1]++;
        misses.events[miss->event + 2] += is_miss;
        if (options.wants_profile)
            profile_add_miss(miss->instruction, miss->event, is_miss);
    }
    miss_queue.count = 0;
}

static void drain_portably(void)
{
    drain_with(use_set_portably, options.last_level.ways);
}

static AVX2 void drain_with_avx2(void)
{
    if (options.last_level.ways == USUAL_WAYS)
        drain_with(use_set_with_avx2, USUAL_WAYS);
    else
        drain_with(use_set_with_avx2, options.last_level.ways);
}

void last_level_init(void)
{
    Geometry geometry = options.last_level;
    VexArchInfo processor;
    VG_(machine_get_VexArchInfo)(NULL, &processor);
    bool uses_avx2 = !options.is_portable && (processor.hwcaps & VEX_HWCAPS_AMD64_AVX2) &&
                     geometry.ways % LANES == 0 && geometry.ways <= VECTOR_WAYS_LIMIT;
    drain = uses_avx2 ? drain_with_avx2 : drain_portably;
    sets = pages_allocate_dense((size_t)geometry.sets * geometry.ways * sizeof *sets);
}

void last_level_drain(void)
{
    drain();
}

EngineCosts last_level_misses(void)
{
    drain();
    return misses;
}
