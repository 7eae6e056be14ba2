#include "engine/sim/line_watch.h"

#include "engine/core/pages.h"
#include "engine/sim/recent_lines.h"

enum { FEWEST_RECENT = SMALLEST_CACHE_SIZE / DATA_LINE_SIZE, QUEUE_SIZE = MISS_QUEUE_SIZE };
_Static_assert(FEWEST_RECENT << SAMPLED_SIZE_COUNT == RECENT_LIMIT, "larger caches are exact");

#define NO_SLOT UINT32_MAX
#define NO_LINE UINT64_C(1)

typedef struct {
    uint64_t line;
    uint64_t used_before;   /* this turn */
    uint64_t used, written; /* in this turn */
    uint32_t slot;          /* whose line_watch_bytes are this line's, or NO_SLOT */
} Way;

/* What a LineUse still needs, once the last level has been simulated. */
typedef struct {
    uint64_t leaving; /* the line that is no longer recent, or NO_LINE */
    uint8_t miss;     /* its place in the queue of those */
    bool was_recent, is_second_line;
} Pending;

uint64_t line_watch_bytes[SLOT_COUNT][2];
StackWatch line_watch_stack;

static Way *ways;
static size_t way_count, recent_limit;

static LineUse uses[QUEUE_SIZE + 1];
static Pending pending[QUEUE_SIZE + 1];
static size_t use_count;

INLINE void gather_bytes(Way *way)
{
    if (way->slot == NO_SLOT)
        return;
    way->written |= line_watch_bytes[way->slot][true];
    way->used |= line_watch_bytes[way->slot][false] | way->written;
    line_watch_bytes[way->slot][false] = line_watch_bytes[way->slot][true] = 0;
}

INLINE uint8_t count_used(Way *way)
{
    gather_bytes(way);
    return (uint8_t)count_bits(way->used_before | way->used);
}

uint8_t line_watch_count_used(uint32_t way)
{
    return count_used(&ways[way]);
}

/* All lines of a slot are in one set. */
static void take_bytes_of_former(uint32_t neighbour, uint32_t slot)
{
    size_t set_size = data_cache.geometry.ways;
    for (Way *way = &ways[neighbour / set_size * set_size], *end = way + set_size; way < end;
         way++) {
        if (way->slot == slot) {
            gather_bytes(way);
            way->slot = NO_SLOT;
        }
    }
}

/* Returns the bytes that were used of an evicted line. */
INLINE uint8_t give_slot(WayUse use, uint64_t line, uint32_t slot)
{
    uint8_t evicted_bytes = 0;
    if (use.use == USE_MISS) {
        evicted_bytes = count_used(&ways[use.way]);
        ways[use.way] = (Way){.line = line, .slot = NO_SLOT};
    }
    /* A line that has left has given its bytes up, so these are of one that has only lost the slot.
     */
    if (SELDOM(line_watch_bytes[slot][false] | line_watch_bytes[slot][true]))
        take_bytes_of_former(use.way, slot);
    ways[use.way].slot = slot;
    return evicted_bytes;
}

INLINE Use watch_line(uint64_t address, size_t size, uint64_t instruction, bool is_write)
{
    uint64_t line = address / DATA_LINE_SIZE * DATA_LINE_SIZE;
    uint32_t slot = (uint32_t)(address >> DATA_LINE_BITS) % SLOT_COUNT;
    WayUse use = first_level_use_data(line);
    uint8_t evicted_bytes = use.way != NO_WAY ? give_slot(use, line, slot) : 0;
    line_watch_bytes[slot][is_write] |= line_watch_mask(address, size);
    bool was_recent = use.way == NO_WAY || recent_lines_find(line, use);
    if (was_recent && use.use != USE_MISS)
        return use.use;
    pending[use_count] = (Pending){
        !was_recent && recent_lines_count() == recent_limit ? recent_lines_make_room() : NO_LINE,
        (uint8_t)miss_queue.count, was_recent, false};
    if (!was_recent)
        recent_lines_add(line, use.way);
    bool is_on_stack = address - line_watch_stack.stack_start < line_watch_stack.stack_size;
    uses[use_count++] = (LineUse){address,
                                  instruction,
                                  current_tag,
                                  SELDOM(is_on_stack) ? line_watch_stack.find_frame(address) : 0,
                                  use.use == USE_MISS ? use.way : NO_WAY,
                                  evicted_bytes,
                                  .is_miss = use.use == USE_MISS};
    return use.use;
}

static __attribute__((noinline)) Use watch_second_line(uint64_t last_byte, uint64_t instruction,
                                                       bool is_write, bool follows_use)
{
    size_t index = use_count;
    size_t size = last_byte % DATA_LINE_SIZE + 1;
    Use use = watch_line(last_byte + 1 - size, size, instruction, is_write);
    if (follows_use && use_count > index) {
        pending[index].is_second_line = true;
        uses[index].is_miss &= !uses[index - 1].is_miss;
    }
    return use;
}

INLINE bool watch(uint64_t address, uint8_t size, uint64_t instruction, AccessKind kind, Wait wait)
{
    size_t first = use_count;
    Use use = watch_line(address, size, instruction, kind == ACCESS_WRITE);
    if (SELDOM(address % DATA_LINE_SIZE + size > DATA_LINE_SIZE))
        use |= watch_second_line(address + size - 1, instruction, kind == ACCESS_WRITE,
                                 use_count > first);
    bool is_full = use != USE_HIT &&
                   last_level_enqueue(address, size, instruction, kind, wait, !(use & USE_MISS));
    return is_full || use_count >= QUEUE_SIZE;
}

bool line_watch_read(uint64_t address, uint8_t size, uint64_t instruction, Wait wait)
{
    return watch(address, size, instruction, ACCESS_READ, wait);
}

bool line_watch_write(uint64_t address, uint8_t size, uint64_t instruction)
{
    return watch(address, size, instruction, ACCESS_WRITE, WAIT_OVERLAPPED);
}

bool line_watch_has_uses(void)
{
    return use_count > 0;
}

size_t line_watch_take(const Miss *misses, const LineUse **taken)
{
    uint32_t *places[COUNT_OF(uses)];
    size_t count = use_count;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(places[i] = reuse_find(uses[i].address));
    for (size_t i = 0; i < count; i++) {
        LineUse *use = &uses[i];
        use->misses_last_level = use->is_miss && misses[pending[i].miss].misses_last_level;
        use->reuse = pending[i].was_recent ? (Reuse){0, MISS_CONFLICT} : reuse_take(places[i]);
        if (pending[i].leaving != NO_LINE)
            reuse_put(reuse_find(pending[i].leaving));
        if (SELDOM(pending[i].is_second_line)) {
            use[-1].reuse.missed_sizes = MAX(use[-1].reuse.missed_sizes, use->reuse.missed_sizes);
            use->reuse.missed_sizes = 0;
        }
    }
    use_count = 0;
    *taken = uses;
    return count;
}

void line_watch_see_small_caches(bool is_on)
{
    recent_limit = MIN(is_on ? FEWEST_RECENT : RECENT_LIMIT, way_count);
    while (recent_lines_count() > recent_limit)
        reuse_put(reuse_find(recent_lines_shrink()));
}

void line_watch_end_turn(TurnListener *listener)
{
    for (Way *way = ways; way < ways + way_count; way++) {
        gather_bytes(way);
        /* Its next use then takes the slot again, so a slot that is held always has bytes. */
        first_level_take_slot(&data_cache, (size_t)(way - ways));
        way->slot = NO_SLOT;
        if (way->used != 0)
            listener(way->line, way->used, way->written);
        way->used_before |= way->used;
        way->used = way->written = 0;
    }
}

void line_watch_init(void)
{
    way_count = (size_t)data_cache.geometry.sets * data_cache.geometry.ways;
    ways = pages_allocate_dense(way_count * sizeof *ways);
    for (size_t way = 0; way < way_count; way++)
        ways[way].slot = NO_SLOT;
    recent_lines_init();
    reuse_init(way_count);
    line_watch_see_small_caches(true);
}
