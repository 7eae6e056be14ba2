#include "engine/sim/recent_lines.h"

#include "engine/core/pages.h"
#include "engine/sim/first_level_use.h"

/* As shares of the limit: the room that is made, and the lines that are new in a generation. */
enum { ROOM_SHARE = 4, GENERATION_SHARE = 8, GENERATION_LIMIT = 32 };

enum { NO_ENTRY = RECENT_LIMIT };
_Static_assert((int)RECENT_LIMIT <= REUSE_PUT_LIMIT, "all may leave at once");

typedef struct {
    uint32_t *place;
    const uint64_t *time; /* that of its way, or once it is evicted the next */
    uint64_t last_time;
    uint32_t way;     /* `no_way` from then on */
    uint32_t address; /* the low half, which gives its slot */
} Entry;

/* The lines that were last seen in one span of time. Each may have been used again since. */
typedef struct {
    uint64_t start;
    size_t count;
    uint16_t entries[RECENT_LIMIT];
} Generation;

/* This and the next have one more, which stands for none and takes any write. */
static Entry entries[RECENT_LIMIT + 1];
static uint16_t *entry_of_way;
static uint32_t no_way;

static uint16_t free_entries[RECENT_LIMIT];
static size_t free_count;

static Generation generations[GENERATION_LIMIT];
static size_t oldest, end;                      /* of those, and counted past their limit */
static size_t generation_size = 1, newest_room; /* for new lines */

INLINE Generation *generation_at(size_t number)
{
    return &generations[number % GENERATION_LIMIT];
}

INLINE void add_to(Generation *generation, size_t entry)
{
    generation->entries[generation->count++] = (uint16_t)entry;
}

void recent_lines_add(const LineUse *uses, size_t count, uint32_t *const *places,
                      uint32_t *former_places)
{
    Generation *newest = generation_at(end - 1);
    const uint64_t *times = data_cache.times;
    size_t room = newest_room;
    size_t unused = free_count;
    for (const LineUse *each = uses; each < uses + count; each++, places++) {
        uint16_t *in_way = &entry_of_way[each->in_way.way];
        Entry *evicted = &entries[*in_way];
        evicted->last_time = each->in_way.former_time;
        evicted->time = &evicted->last_time;
        evicted->way = no_way;
        uint32_t place = *former_places++ = **places;
        uint32_t number = place - REUSE_IS_RECENT;
        if (place < REUSE_IS_RECENT) {
            if (SELDOM(room-- == 0)) {
                (newest = generation_at(end++))->start = each->in_way.time;
                room = generation_size - 1;
            }
            add_to(newest, number = free_entries[--unused]);
            *(entries[number].place = *places) = REUSE_IS_RECENT + number;
        }
        entries[number].time = &times[each->in_way.way];
        entries[number].way = each->in_way.way;
        entries[number].address = (uint32_t)each->address;
        *in_way = (uint16_t)number;
    }
    newest_room = room;
    free_count = unused;
}

/* A key is an entry's number under its time. */
INLINE uint64_t key_of(size_t number)
{
    return *entries[number].time << RECENT_BITS | number;
}

/*
 * The branches of a sort cannot be predicted, so it first spreads the keys over buckets by their
 * distance from `least`, which is at most `range`.
 */
static void sort(const uint64_t *keys, size_t count, uint64_t least, uint64_t range,
                 uint64_t *sorted)
{
    enum { MOST_BUCKET_BITS = 8 };
    uint16_t starts[(1 << MOST_BUCKET_BITS) + 1];
    int bucket_bits = MIN(64 - __builtin_clzll(count | 1), MOST_BUCKET_BITS);
    int shift = MAX(64 - __builtin_clzll(range | 1) - bucket_bits, 0);
    size_t bucket_count = (range >> shift) + 1;
    for (size_t bucket = 0; bucket <= bucket_count; bucket++)
        starts[bucket] = 0;
    for (size_t i = 0; i < count; i++)
        starts[((keys[i] - least) >> shift) + 1]++;
    for (size_t bucket = 0, sum = 0; bucket < bucket_count; bucket++)
        starts[bucket] = (uint16_t)(sum += starts[bucket]);
    for (size_t i = 0; i < count; i++)
        sorted[starts[(keys[i] - least) >> shift]++] = keys[i];
    for (size_t done = 1; done < count; done++) {
        uint64_t key = sorted[done];
        size_t place = done;
        for (; place > 0 && SELDOM(sorted[place - 1] > key); place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = key;
    }
}

INLINE void move_to_own_generation(uint64_t key)
{
    size_t own = oldest;
    for (size_t later = oldest + 1; later < end; later++)
        own += key >> RECENT_BITS >= generation_at(later)->start;
    add_to(generation_at(own), key % RECENT_LIMIT);
}

/* The line stays in its way. Without its slot, no back end sees it as a hit. */
INLINE void take_slot(uint64_t address)
{
    first_level_free_slot(&data_cache, (Geometry){.line_bits = DATA_LINE_BITS},
                          address / DATA_LINE_SIZE * DATA_LINE_SIZE);
}

static void remove_entries(const uint64_t *keys, size_t count)
{
    uint32_t *places[RECENT_LIMIT];
    for (size_t i = 0; i < count; i++) {
        uint16_t number = free_entries[free_count + i] = keys[i] % RECENT_LIMIT;
        take_slot(entries[number].address);
        entry_of_way[entries[number].way] = NO_ENTRY;
        places[i] = entries[number].place;
    }
    free_count += count;
    reuse_put(places, count);
}

static void remove_oldest_generation(void)
{
    static uint64_t leaving[RECENT_LIMIT], others[RECENT_LIMIT];
    Generation *generation = generation_at(oldest++);
    uint64_t least = generation->start << RECENT_BITS;
    uint64_t bound = oldest < end ? generation_at(oldest)->start << RECENT_BITS : UINT64_MAX;
    uint64_t most = oldest < end ? bound : least;
    size_t count = generation->count;
    size_t leaving_count = 0;
    for (size_t i = 0; i < count; i++)
        others[i] = key_of(generation->entries[i]);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = leaving[leaving_count] = others[i];
        others[i - leaving_count] = key;
        leaving_count += key < bound;
    }
    for (size_t i = 0; i < count - leaving_count; i++)
        move_to_own_generation(others[i]);
    for (size_t i = 0; oldest == end && i < leaving_count; i++)
        most = MAX(most, leaving[i]);
    sort(leaving, leaving_count, least, most - least, others);
    remove_entries(others, leaving_count);
    generation->count = 0;
    newest_room = oldest < end ? newest_room : 0;
}

size_t recent_lines_make_room(size_t limit)
{
    generation_size = MAX(limit / GENERATION_SHARE, 1);
    while (RECENT_LIMIT - free_count + MAX(limit / ROOM_SHARE, 2) > limit)
        remove_oldest_generation();
    return limit - (RECENT_LIMIT - free_count);
}

void recent_lines_init(void)
{
    no_way = data_cache.geometry.sets * data_cache.geometry.ways;
    entry_of_way = pages_allocate_dense((no_way + 1) * sizeof *entry_of_way);
    for (size_t way = 0; way < no_way; way++) {
        entry_of_way[way] = NO_ENTRY;
        take_slot(data_cache.lines[way]);
    }
    while (free_count < RECENT_LIMIT) {
        free_entries[free_count] = (uint16_t)free_count;
        free_count++;
    }
}
