#include "engine/data/uses.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/data/owners.h"
#include "engine/data/pointers.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

/* A table that is full is sent, and so is one whose counts could overflow. */
enum { ROW_LIMIT = 1 << 18, MOST_BETWEEN_SENDS = 1 << 25 };

/* More do not stay in the processor's caches, and so are fetched ahead. */
enum { CACHED_ROWS = 4096 };

enum { STRIDE_COUNT = 1024, LAST_ROW_COUNT = 1024, FARTHEST_PARTNER = 4096 };

/* These are added to the owner in a key. */
enum { IS_ALLOCATING = OWNER_LIMIT, IS_SHARING = 2 * OWNER_LIMIT };

typedef struct {
    Key key; /* the instruction, the context and the owner */
    EngineOffsets offsets;
    uint32_t counts[DATA_COUNT_COUNT];
    EngineMajority stride, partner;
} Row;

/* A use that has fetched its line. */
typedef struct {
    const LineUse *use;
    Extent block;
    uint32_t kind; /* of its row's key */
} Fill;

/* Stands for a row that has been sent. */
typedef struct {
    Key key;
    uint64_t offset;
} SentRow;

#define ROW_IS_SENT UINT32_MAX

typedef struct {
    Addr last;
    int64_t stride;
} Stride;

/* What a use adds, and to which of its owner's counts. */
typedef struct {
    uint32_t weight, count;
} Counting;

uint32_t uses_allocating;
uint64_t uses_seen;

static Table rows;
static uint32_t *fetchers; /* by way: the row of the miss that has fetched its line, or 0 */
static SentRow *sent_fetchers;
static size_t way_count, unsent_count;
static Counting countings[CACHE_SIZE_COUNT + 1]; /* by missed sizes */
static Stride strides[STRIDE_COUNT];             /* this and the next by instruction */
static uint32_t last_rows[LAST_ROW_COUNT];

INLINE Row *row_at(uint32_t number)
{
    return (Row *)rows.rows + number;
}

void uses_set_weight(uint32_t weight, uint32_t part)
{
    for (uint32_t size = 0; size < CACHE_SIZE_COUNT; size++)
        countings[size + 1] = size < SAMPLED_SIZE_COUNT && weight != 1
                                  ? (Counting){weight, reuse_count_of_part(part, size)}
                                  : (Counting){1, size};
}

void uses_init(void)
{
    uses_set_weight(1, 0);
    table_init(&rows, sizeof(Row), ROW_LIMIT);
    way_count = (size_t)data_cache.geometry.sets * data_cache.geometry.ways;
    fetchers = pages_allocate_dense(way_count * sizeof *fetchers);
    sent_fetchers = pages_allocate_dense(way_count * sizeof *sent_fetchers);
}

INLINE uint32_t find_row(Key key, uint64_t offset)
{
    uint32_t number = table_find(&rows, key);
    if (SELDOM(number == 0))
        row_at(number = table_add(&rows, key))->offsets = (EngineOffsets){offset, offset, 0};
    return number;
}

static __attribute__((noinline)) uint32_t find_sent_fetcher(size_t way)
{
    return find_row(sent_fetchers[way].key, sent_fetchers[way].offset);
}

/* Row 0 is never sent. */
INLINE void note_eviction(size_t way, uint64_t used_bytes)
{
    Row *row =
        row_at(SELDOM(fetchers[way] == ROW_IS_SENT) ? find_sent_fetcher(way) : fetchers[way]);
    row->counts[DATA_LINES]++;
    row->counts[DATA_USED_BYTES] += count_bits(used_bytes);
}

INLINE void add_offset(EngineOffsets *offsets, uint64_t offset)
{
    uint64_t distance = MAX(offset, offsets->least) - MIN(offset, offsets->least);
    uint64_t step = offsets->step;
    if (distance == 0)
        return;
    /* Most steps are powers of two, which need no division. */
    if (SELDOM(step & (step - 1) ? distance % step : distance & (step - 1)))
        offsets->step = common_divisor(step, distance);
    offsets->least = MIN(offsets->least, offset);
    offsets->most = MAX(offsets->most, offset);
}

INLINE bool is_within(int64_t distance, int64_t most)
{
    return (uint64_t)(distance + most) <= (uint64_t)(2 * most);
}

/*
 * Returns the step that the misses keep, or 0. In an unrolled loop, that of one instruction is a
 * multiple of the loop's, so the last misses in the same data come first, singly and in pairs.
 */
INLINE int64_t find_stride(const Addr earlier[4], const LineUse *use)
{
    Stride *last = &strides[use->instruction % STRIDE_COUNT];
    int64_t own = (int64_t)(use->address - last->last);
    bool keeps_own = own == last->stride;
    *last = (Stride){use->address, own};
    if (use->address - earlier[0] == earlier[0] - earlier[1])
        return (int64_t)(use->address - earlier[0]);
    if (use->address - earlier[1] == earlier[1] - earlier[3])
        return (int64_t)(use->address - earlier[1]);
    return keeps_own ? own : 0;
}

INLINE bool are_neighbours(Addr first, Addr second)
{
    return is_within((int64_t)((first >> DATA_LINE_BITS) - (second >> DATA_LINE_BITS)), 1);
}

INLINE void note_pattern(Row *row, const Owner *owner, const LineUse *use, Addr start)
{
    Addr last = owner->last_misses[0];
    int64_t stride = find_stride(owner->last_misses, use);
    int64_t to_partner = (int64_t)(last - use->address);
    if ((stride != 0 && is_within(stride, DATA_LINE_SIZE)) ||
        (are_neighbours(use->address, last) & are_neighbours(last, owner->last_misses[1]))) {
        row->counts[DATA_SEQUENTIAL]++;
    } else if (stride != 0 && is_within(stride, INT32_MAX)) {
        row->counts[DATA_STRIDED]++;
        majority_vote(&row->stride, (EngineMajority){(int32_t)stride, 1});
    }
    if (owner->last_instruction != use->instruction && owner->last_start == start &&
        is_within(to_partner, FARTHEST_PARTNER)) {
        row->counts[DATA_PAIRED]++;
        majority_vote(&row->partner, (EngineMajority){(int32_t)to_partner, 1});
    }
}

INLINE void add_miss(Row *row, Owner *owner, const LineUse *use, Extent block)
{
    row->counts[use->kind]++;
    add_offset(&row->offsets, use->address - block.start);
    note_pattern(row, owner, use, block.start);
    for (size_t i = COUNT_OF(owner->last_misses); i-- > 1;)
        owner->last_misses[i] = owner->last_misses[i - 1];
    owner->last_misses[0] = use->address;
    owner->last_instruction = use->instruction;
    owner->last_start = block.start;
    owner->miss_count++;
    if (SELDOM((owner->miss_count & (owner->miss_count - 1)) == 0))
        pointers_sample_data(block, use->address);
}

/* An allocator's own work on the heap goes to the block that it is making. Returns a key's kind. */
INLINE uint32_t find_owner(const LineUse *use, Extent *block)
{
    if (SELDOM(use->frame_tag != 0)) {
        *block = (Extent){use->address, owners_of_frame(context_of_tag(use->frame_tag))};
    } else if (SELDOM(uses_allocating != 0) && owner_at(block->owner)->key.kind != OWNER_VARIABLE) {
        *block = (Extent){use->address, uses_allocating};
        return uses_allocating + IS_ALLOCATING;
    }
    return block->owner;
}

INLINE Key key_of(const LineUse *use, uint32_t kind)
{
    uint32_t context = context_of_tag(use->context_tag);
    return profile_kind == PROFILE_OF_CODE ? (Key){use->instruction, context, kind}
                                           : (Key){0, owners_find_site(context), kind};
}

/* Returns its weight. */
INLINE uint32_t add_to_sizes(const LineUse *use, uint32_t number)
{
    Owner *owner = owner_at(number);
    Counting counting = countings[use->missed_sizes];
    owner->uses[counting.count] += counting.weight;
    if (SELDOM(owner->next_changed == 0))
        owners_note_change(number);
    return counting.weight;
}

/* An instruction mostly misses in the same context and data as the last time. */
INLINE Row *find_row_of_fill(const Fill *fill)
{
    Key key = key_of(fill->use, fill->kind);
    uint32_t *number = &last_rows[fill->use->instruction % LAST_ROW_COUNT];
    if (SELDOM(!table_has_at(&rows, *number, key)))
        *number = find_row(key, fill->use->address - fill->block.start);
    return row_at(fetchers[fill->use->in_way.way] = *number);
}

INLINE void add_fill(const Fill *fill, const Miss *misses)
{
    const LineUse *use = fill->use;
    note_eviction(use->in_way.way, use->evicted_bytes);
    Row *row = find_row_of_fill(fill);
    if (SELDOM(!use->is_miss))
        return;
    row->counts[DATA_LAST_LEVEL] += misses[use->miss].misses_last_level;
    add_miss(row, owner_at(fill->block.owner), use, fill->block);
}

static void make_room(size_t count)
{
    if (rows.count + 2 * count + 1 >= rows.limit || unsent_count > MOST_BETWEEN_SENDS)
        uses_send();
    unsent_count += count;
}

void uses_add(const LineUse *uses, size_t count, const Miss *misses)
{
    Extent blocks[MISS_QUEUE_SIZE];
    if (!profile_is_recording()) {
        for (const LineUse *use = uses; use < uses + count; use++)
            if (line_use_fills_way(use))
                fetchers[use->in_way.way] = 0;
        return;
    }
    make_room(count);
    blocks_find_all(uses, count, blocks);
    Fill fills[MISS_QUEUE_SIZE];
    Fill *end = fills;
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t kind = find_owner(&uses[i], &blocks[i]);
        seen += add_to_sizes(&uses[i], blocks[i].owner);
        *end = (Fill){&uses[i], blocks[i], kind};
        end += line_use_fills_way(&uses[i]);
    }
    for (const Fill *fill = fills; rows.count > CACHED_ROWS && fill < end; fill++)
        __builtin_prefetch(&rows.slots[key_hash(key_of(fill->use, fill->kind)) & rows.mask]);
    for (const Fill *fill = fills; fill < end; fill++)
        add_fill(fill, misses);
    uses_seen += seen;
}

void uses_add_false_sharing(Addr address)
{
    Extent block = blocks_find(address);
    uint64_t offset = address - block.start;
    make_room(1);
    Key key = {offset, owners_find_site(context_of_tag(current_tag)), block.owner + IS_SHARING};
    row_at(find_row(key, offset))->counts[DATA_FALSE_SHARING]++;
}

void uses_finish(void)
{
    for (uint32_t way = 0; way < way_count; way++) {
        make_room(1);
        note_eviction(way, line_watch_find_used(way));
        fetchers[way] = 0;
    }
}

void uses_send(void)
{
    for (uint32_t number = 1; number <= rows.count; number++) {
        const Row *row = row_at(number);
        EngineDataUse message = {contexts_send(row->key.owner),
                                 row->key.kind & IS_SHARING ? 0 : row->key.value,
                                 owners_define(row->key.kind % OWNER_LIMIT),
                                 (row->key.kind & IS_ALLOCATING) != 0,
                                 row->offsets,
                                 .stride = row->stride,
                                 row->partner};
        __builtin_memcpy(message.counts, row->counts, sizeof message.counts);
        if (message.address != 0)
            mappings_announce(message.address);
        channel_append(ENGINE_DATA_USES, &message, sizeof message);
    }
    for (size_t way = 0; rows.count > 0 && way < way_count; way++) {
        if (fetchers[way] == 0 || fetchers[way] == ROW_IS_SENT)
            continue;
        const Row *row = row_at(fetchers[way]);
        sent_fetchers[way] = (SentRow){row->key, row->offsets.least};
        fetchers[way] = ROW_IS_SENT;
    }
    table_clear(&rows);
    unsent_count = 0;
}
