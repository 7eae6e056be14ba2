#include "engine/sim/reuse.h"

#include "engine/core/pages.h"

enum { WORD_BITS = 64, FEWEST_PLACES = 1 << 20, PLACE_LIMIT = 1 << 30, PLACES_PER_LINE = 8 };

/* With more, the processor's caches lose the bits of their places. */
enum { CACHED_LINES = 1 << 15 };

/* A cache holds the recent lines and those from `word` on, less the `excess` oldest of them. */
typedef struct {
    int64_t lines, excess;
    size_t word;
} Boundary;

typedef struct {
    uint8_t missed_sizes, kind;
} Reuse;

static Boundary sizes[CACHE_SIZE_COUNT], first_level;
static size_t first_level_size = CACHE_SIZE_COUNT; /* its place among the larger sizes, if any */
static size_t smallest_seen;

/* Each line gets the next place, and leaves a hole when it is used again. 0 is no place. */
Shadow reuse_places;
static uint64_t *taken;       /* a bit for each place */
static uint8_t *taken_counts; /* by word */
static uint32_t *earlier_counts;
static uint32_t next_place = 1, place_limit = FEWEST_PLACES;
static int64_t line_count; /* with the recent ones */

INLINE uint32_t count_older_in_word(uint32_t place)
{
    return count_bits(taken[place / WORD_BITS] & ((UINT64_C(1) << place % WORD_BITS) - 1));
}

/* Notes that the line becomes recent, unless the cache holds it, which changes nothing. */
INLINE bool holds(Boundary *cache, uint32_t place)
{
    size_t word = place / WORD_BITS;
    if (word >= cache->word)
        while (cache->excess >= taken_counts[cache->word] && cache->word < next_place / WORD_BITS)
            cache->excess -= taken_counts[cache->word++];
    if (word == cache->word)
        return count_older_in_word(place) >= cache->excess;
    cache->excess += word < cache->word;
    return word > cache->word;
}

INLINE Reuse take(uint32_t own)
{
    if (own >= REUSE_IS_RECENT)
        return (Reuse){0, MISS_CONFLICT};
    if (own == 0) {
        line_count++;
        first_level.excess++;
        for (size_t i = 0; i < CACHE_SIZE_COUNT; i++)
            sizes[i].excess++;
        return (Reuse){CACHE_SIZE_COUNT, MISS_FIRST};
    }
    size_t missed = smallest_seen;
    while (missed < CACHE_SIZE_COUNT && !holds(&sizes[missed], own))
        missed++;
    bool is_conflict =
        first_level_size < CACHE_SIZE_COUNT ? missed <= first_level_size : holds(&first_level, own);
    taken[own / WORD_BITS] ^= UINT64_C(1) << own % WORD_BITS;
    taken_counts[own / WORD_BITS]--;
    return (Reuse){(uint8_t)(missed > smallest_seen ? missed : 0),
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
    const Boundary *larger = &sizes[smallest_seen];
    for (Boundary *cache = sizes; cache < larger; cache++)
        *cache =
            (Boundary){cache->lines, larger->excess + larger->lines - cache->lines, larger->word};
    smallest_seen = is_on ? 0 : SAMPLED_SIZE_COUNT;
}

static void take_places(size_t count)
{
    for (size_t step = 0; count > 0; count -= step, next_place += (uint32_t)step) {
        step = MIN(count, WORD_BITS - next_place % WORD_BITS);
        taken[next_place / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - step) << next_place % WORD_BITS;
        taken_counts[next_place / WORD_BITS] += (uint8_t)step;
    }
}

static void restart_boundary(Boundary *cache)
{
    *cache = (Boundary){cache->lines, line_count - cache->lines, 0};
}

/* So memory follows the number of lines, and not the length of the run. */
static void close_holes(void)
{
    size_t word_count = next_place / WORD_BITS + 1;
    uint32_t count = 0;
    for (size_t word = 0; word < word_count; count += taken_counts[word++])
        earlier_counts[word] = count;
    for (const ShadowEntry *part = reuse_places.parts;
         part < reuse_places.parts + reuse_places.count; part++)
        for (uint32_t *place = part->memory; place < (uint32_t *)part->memory + PART_LINES; place++)
            if (*place != 0 && *place < REUSE_IS_RECENT)
                *place = 1 + earlier_counts[*place / WORD_BITS] + count_older_in_word(*place);
    zero_bytes(taken, word_count * sizeof *taken);
    zero_bytes(taken_counts, word_count);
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
    size_t word_limit = (PLACE_LIMIT + REUSE_PUT_LIMIT) / WORD_BITS + 1;
    shadow_init(&reuse_places, PART_LINES * sizeof(uint32_t));
    taken = pages_allocate(word_limit * sizeof *taken);
    taken_counts = pages_allocate(word_limit);
    earlier_counts = pages_allocate(word_limit * sizeof *earlier_counts);
    first_level.lines = (int64_t)first_level_lines;
    restart_boundary(&first_level);
    for (size_t i = 0; i < CACHE_SIZE_COUNT; i++) {
        sizes[i].lines = SMALLEST_CACHE_SIZE >> DATA_LINE_BITS << i;
        restart_boundary(&sizes[i]);
        if (sizes[i].lines == first_level.lines && i >= SAMPLED_SIZE_COUNT)
            first_level_size = i;
    }
}
