#include "engine/data/uses.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/data/owners.h"
#include "engine/data/pointers.h"
#include "engine/profile/mappings.h"
#include "engine/profile/profile.h"

/* A table that is full is sent, and so is one whose counts could overflow. */
enum { ROW_LIMIT = 1 << 18, MOST_BETWEEN_SENDS = 1 << 25 };
enum { STRIDE_COUNT = 1024, FARTHEST_PARTNER = 4096 };

/* These are added to the owner in a key. */
enum { IS_ALLOCATING = OWNER_LIMIT, IS_SHARING = 2 * OWNER_LIMIT };

typedef struct {
    Key key; /* the instruction, the context and the owner */
    EngineOffsets offsets;
    uint32_t counts[DATA_COUNT_COUNT];
    EngineMajority stride, partner;
} Row;

/* The miss that has fetched the line in a way. */
typedef struct {
    Key key; /* all zeros if it was not recorded */
    uint64_t offset;
    uint32_t row, sends; /* its number holds until the next send */
} Fetch;

typedef struct {
    Addr last;
    int64_t stride;
} Stride;

uint32_t uses_allocating, uses_weight = 1;
uint64_t uses_seen;

static Table rows;
static Fetch *fetches;
static size_t way_count, unsent_count;
static uint32_t sends;
static Stride strides[STRIDE_COUNT]; /* by instruction */

INLINE Row *row_at(uint32_t number)
{
    return (Row *)rows.rows + number;
}

void uses_init(void)
{
    table_init(&rows, sizeof(Row), ROW_LIMIT);
    way_count = (size_t)data_cache.geometry.sets * data_cache.geometry.ways;
    fetches = pages_allocate_dense(way_count * sizeof *fetches);
}

INLINE uint32_t find_row(Key key, uint64_t offset)
{
    uint32_t number = table_find(&rows, key);
    if (SELDOM(number == 0))
        row_at(number = table_add(&rows, key))->offsets = (EngineOffsets){offset, offset, 0};
    return number;
}

INLINE void note_eviction(const Fetch *fetch, uint8_t used_bytes)
{
    if (fetch->key.kind == 0)
        return;
    Row *row = row_at(fetch->sends == sends ? fetch->row : find_row(fetch->key, fetch->offset));
    row->counts[DATA_LINES]++;
    row->counts[DATA_USED_BYTES] += used_bytes;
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
    int64_t stride = own == last->stride ? own : 0;
    *last = (Stride){use->address, own};
    stride = use->address - earlier[1] == earlier[1] - earlier[3]
                 ? (int64_t)(use->address - earlier[1])
                 : stride;
    return use->address - earlier[0] == earlier[0] - earlier[1]
               ? (int64_t)(use->address - earlier[0])
               : stride;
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
    bool is_sequential =
        (are_neighbours(use->address, last) & are_neighbours(last, owner->last_misses[1])) |
        ((stride != 0) & is_within(stride, DATA_LINE_SIZE));
    row->counts[DATA_SEQUENTIAL] += is_sequential;
    if ((stride != 0) & !is_sequential & is_within(stride, INT32_MAX)) {
        row->counts[DATA_STRIDED]++;
        majority_vote(&row->stride, (EngineMajority){(int32_t)stride, 1});
    }
    if (owner->last_start == start && owner->last_instruction != use->instruction &&
        is_within(to_partner, FARTHEST_PARTNER)) {
        row->counts[DATA_PAIRED]++;
        majority_vote(&row->partner, (EngineMajority){(int32_t)to_partner, 1});
    }
}

INLINE void add_miss(Row *row, Owner *owner, const LineUse *use, Extent block)
{
    row->counts[use->reuse.kind]++;
    row->counts[DATA_LAST_LEVEL] += use->misses_last_level;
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

INLINE void add_use(const LineUse *use, Extent block, Key key)
{
    Owner *owner = owner_at(block.owner);
    size_t sizes = use->reuse.missed_sizes;
    uint32_t weight = sizes == 0 ? 0 : sizes <= SAMPLED_SIZE_COUNT ? uses_weight : 1;
    owner->uses[MAX(sizes, 1) - 1] += weight;
    uses_seen += weight;
    if (SELDOM(owner->next_changed == 0))
        owners_note_change(block.owner);
    if (use->way == NO_WAY)
        return;
    Fetch *fetch = &fetches[use->way];
    note_eviction(fetch, use->evicted_bytes);
    *fetch =
        (Fetch){key, use->address - block.start, find_row(key, use->address - block.start), sends};
    if (use->is_miss)
        add_miss(row_at(fetch->row), owner, use, block);
}

/* An allocator's own work on the heap goes to the block that it is making. */
INLINE Key find_owner(const LineUse *use, Extent *block)
{
    if (SELDOM(use->frame_tag != 0))
        *block = (Extent){use->address, owners_of_frame(context_of_tag(use->frame_tag))};
    uint32_t owner = block->owner;
    if (SELDOM(uses_allocating != 0) && use->frame_tag == 0 &&
        owner_at(owner)->key.kind != OWNER_VARIABLE) {
        *block = (Extent){use->address, uses_allocating};
        owner = uses_allocating + IS_ALLOCATING;
    }
    if (use->way == NO_WAY)
        return (Key){0};
    return (Key){profile_kind == PROFILE_OF_CODE ? use->instruction : 0,
                 owners_find_site(context_of_tag(use->context_tag)), owner};
}

static void make_room(size_t count)
{
    if (rows.count + 2 * count + 1 >= rows.limit || unsent_count > MOST_BETWEEN_SENDS)
        uses_send();
    unsent_count += count;
}

/* The tables are far larger than the processor's caches, so their places are fetched ahead. */
void uses_add(const LineUse *uses, size_t count)
{
    Extent blocks[MISS_QUEUE_SIZE];
    Key keys[MISS_QUEUE_SIZE];
    if (!profile_is_recording()) {
        for (size_t i = 0; i < count; i++)
            if (uses[i].way != NO_WAY)
                fetches[uses[i].way] = (Fetch){0};
        return;
    }
    make_room(count);
    blocks_find_all(uses, count, blocks);
    for (size_t i = 0; i < count; i++) {
        keys[i] = find_owner(&uses[i], &blocks[i]);
        __builtin_prefetch(&rows.slots[key_hash(keys[i]) & rows.mask]);
        __builtin_prefetch(owner_at(blocks[i].owner));
        __builtin_prefetch(&fetches[uses[i].way != NO_WAY ? uses[i].way : 0]);
    }
    for (size_t i = 0; i < count; i++)
        add_use(&uses[i], blocks[i], keys[i]);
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
        note_eviction(&fetches[way], line_watch_count_used(way));
        fetches[way] = (Fetch){0};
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
    table_clear(&rows);
    sends++;
    unsent_count = 0;
}
