#include "engine/sim/reuse.h"

#include "engine/core/pages.h"

enum { WORD_BITS = 64, LOOK_AHEAD = WORD_BITS - 8 };
enum { FEWEST_PLACES = 1 << 20, PLACE_LIMIT = 1 << 30, PLACES_PER_LINE = 8 };

/* With more, the processor's caches lose the bits of their places. */
enum { CACHED_LINES = 1 << 15 };

/* Which of so many sizes a use misses cannot be predicted, so they are tried with no branch. */
enum { NEAR_SIZE_COUNT = 3 };

/* A cache holds the recent lines, and those whose places are `oldest` or later. */
typedef struct {
    uint32_t lines, oldest;
} Boundary;

typedef struct {
    uint8_t missed_sizes, kind;
} Reuse;

static Boundary sizes[CACHE_SIZE_COUNT], first_level;
static size_t first_level_size = CACHE_SIZE_COUNT; /* its place among the larger sizes, if any */
static size_t smallest_seen;

/* Each line gets the next place, and leaves a hole when it is used again. 0 is no place. */
Shadow reuse_places;
static uint64_t *taken; /* a bit for each place */
static uint32_t *earlier_counts;
static uint32_t next_place = 1, place_limit = FEWEST_PLACES;
static uint32_t line_count; /* with the recent ones */

INLINE uint32_t count_older_in_word(uint32_t place)
{
    return count_bits(taken[place / WORD_BITS] & ((UINT64_C(1) << place % WORD_BITS) - 1));
}

/* The bits of at least LOOK_AHEAD places, from this one on. */
INLINE uint64_t look_ahead(uint32_t place)
{
    return *(const LooseWord *)((const uint8_t *)taken + place / 8) >> place % 8;
}

/* A full cache has room for all recent lines, and so has another to evict. */
INLINE bool evict_if(bool is_miss, Boundary *cache)
{
    uint64_t ahead = look_ahead(cache->oldest) | !is_miss;
    while (SELDOM(ahead == 0))
        ahead = look_ahead(cache->oldest += LOOK_AHEAD);
    cache->oldest += (uint32_t)__builtin_ctzll(ahead) + is_miss;
    return is_miss;
}

INLINE bool misses(Boundary *cache, uint32_t place)
{
    return evict_if(place < cache->oldest, cache);
}

static void add_line(void)
{
    line_count++;
    evict_if(line_count > first_level.lines, &first_level);
    for (size_t i = smallest_seen; i < CACHE_SIZE_COUNT && line_count > sizes[i].lines; i++)
        evict_if(true, &sizes[i]);
}

INLINE Reuse take(uint32_t own)
{
    if (own >= REUSE_IS_RECENT)
        return (Reuse){0, MISS_CONFLICT};
    if (own == 0) {
        add_line();
        return (Reuse){CACHE_SIZE_COUNT, MISS_FIRST};
    }
    size_t missed = smallest_seen;
    size_t far = smallest_seen + NEAR_SIZE_COUNT;
#pragma GCC unroll 4
    for (size_t i = 0; i < NEAR_SIZE_COUNT; i++)
        missed += misses(&sizes[smallest_seen + i], own);
    while (missed >= far && missed < CACHE_SIZE_COUNT && misses(&sizes[missed], own))
        missed++;
    bool is_conflict = first_level_size < CACHE_SIZE_COUNT ? missed <= first_level_size
                                                           : !misses(&first_level, own);
    taken[own / WORD_BITS] ^= UINT64_C(1) << own % WORD_BITS;
    return (Reuse){(uint8_t)(missed * (missed > smallest_seen)),
                   is_conflict ? MISS_CONFLICT : MISS_CAPACITY};
}

/* An access that straddles two lines misses a cache once at most. */
void reuse_take(LineUse *uses, size_t count, const uint32_t *former_places)
{
    for (size_t i = 0; line_count > CACHED_LINES && i < count; i++)
        __builtin_prefetch(&taken[former_places[i] % REUSE_IS_RECENT / WORD_BITS]);
    for (LineUse *use = uses; use < uses + count; use++) {
        Reuse reuse = take(*former_places++);
        use->kind = reuse.kind;
        use->missed_sizes = reuse.missed_sizes;
        if (SELDOM(use->is_second_line)) {
            use[-1].missed_sizes = MAX(use[-1].missed_sizes, reuse.missed_sizes);
            use->missed_sizes = 0;
        }
    }
}

void reuse_see_small_caches(bool is_on)
{
    for (Boundary *larger = &sizes[smallest_seen]; larger > sizes; larger--) {
        Boundary *cache = larger - 1;
        cache->oldest = larger->oldest;
        for (uint32_t held = MIN(line_count, larger->lines); held > cache->lines; held--)
            evict_if(true, cache);
    }
    smallest_seen = is_on ? 0 : SAMPLED_SIZE_COUNT;
}

static void take_places(size_t count)
{
    for (size_t step = 0; count > 0; count -= step, next_place += (uint32_t)step) {
        step = MIN(count, WORD_BITS - next_place % WORD_BITS);
        taken[next_place / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - step) << next_place % WORD_BITS;
    }
}

static void restart_boundary(Boundary *cache)
{
    cache->oldest = 1 + line_count - MIN(line_count, cache->lines);
}

/* So memory follows the number of lines, and not the length of the run. */
static void close_holes(void)
{
    size_t word_count = next_place / WORD_BITS + 1;
    uint32_t count = 0;
    for (size_t word = 0; word < word_count; count += count_bits(taken[word++]))
        earlier_counts[word] = count;
    for (const ShadowEntry *part = reuse_places.parts;
         part < reuse_places.parts + reuse_places.count; part++)
        for (uint32_t *place = part->memory; place < (uint32_t *)part->memory + PART_LINES; place++)
            if (*place != 0 && *place < REUSE_IS_RECENT)
                *place = 1 + earlier_counts[*place / WORD_BITS] + count_older_in_word(*place);
    zero_bytes(taken, word_count * sizeof *taken);
    next_place = 1;
    take_places(count);
    restart_boundary(&first_level);
    for (size_t i = 0; i < CACHE_SIZE_COUNT; i++)
        restart_boundary(&sizes[i]);
    if (count > PLACE_LIMIT / 2)
        pages_fail("--data cannot follow more than 32 GiB of data");
    place_limit = (uint32_t)MIN(
        MAX((uint64_t)count * PLACES_PER_LINE, MAX(FEWEST_PLACES, reuse_places.count * PART_LINES)),
        PLACE_LIMIT);
}

void reuse_put(uint32_t *const *own_places, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *own_places[i] = next_place + (uint32_t)i;
    take_places(count);
    if (SELDOM(next_place >= place_limit))
        close_holes();
}

void reuse_init(size_t first_level_lines)
{
    size_t word_limit = (PLACE_LIMIT + REUSE_PUT_LIMIT) / WORD_BITS + 2;
    shadow_init(&reuse_places, PART_LINES * sizeof(uint32_t));
    taken = pages_allocate(word_limit * sizeof *taken);
    earlier_counts = pages_allocate(word_limit * sizeof *earlier_counts);
    first_level.lines = (uint32_t)first_level_lines;
    restart_boundary(&first_level);
    for (size_t i = 0; i < CACHE_SIZE_COUNT; i++) {
        sizes[i].lines = SMALLEST_CACHE_SIZE >> DATA_LINE_BITS << i;
        restart_boundary(&sizes[i]);
        if (sizes[i].lines == first_level.lines && i >= SAMPLED_SIZE_COUNT)
            first_level_size = i;
    }
}
