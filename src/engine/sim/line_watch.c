#include "engine/sim/line_watch.h"

#include "engine/core/pages.h"
#include "engine/sim/recent_lines.h"

enum { FEWEST_RECENT = SMALLEST_CACHE_SIZE / DATA_LINE_SIZE, QUEUE_SIZE = MISS_QUEUE_SIZE };
_Static_assert(FEWEST_RECENT << SAMPLED_SIZE_COUNT == RECENT_LIMIT, "larger caches are exact");

/* What a LineUse still needs, once the last level has been simulated. */
typedef struct {
    uint64_t evicted_bytes; /* a bit for each */
    uint8_t miss;           /* its place in the queue of those */
    bool is_second_line;
} Pending;

LineBytes line_watch_room[SLOTTED_WAY_LIMIT];
StackWatch line_watch_stack;

static LineBytes *bytes;      /* by way, in this turn */
static uint64_t *used_before; /* the same, in earlier ones */
static size_t way_count, recent_limit;

static LineUse uses[QUEUE_SIZE];
static RecentUse recent_uses[QUEUE_SIZE];
static Pending pending[QUEUE_SIZE];
static size_t use_count, use_limit; /* below the second, another access fits */

INLINE uint64_t find_used(size_t way)
{
    return used_before[way] | bytes[way][false] | bytes[way][true];
}

uint8_t line_watch_count_used(uint32_t way)
{
    return (uint8_t)count_bits(find_used(way));
}

INLINE Use watch_line(uint64_t address, size_t size, uint64_t instruction, bool is_write)
{
    Pending *next = &pending[use_count];
    WayUse *in_way = &recent_uses[use_count].use;
    bool had_slot = first_level_use_data(address / DATA_LINE_SIZE * DATA_LINE_SIZE, in_way);
    size_t way = in_way->way;
    Use use = in_way->use;
    if (use == USE_MISS) {
        next->evicted_bytes = find_used(way);
        used_before[way] = bytes[way][false] = bytes[way][true] = 0;
    }
    bytes[way][is_write] |= line_watch_mask(address, size);
    if (had_slot)
        return use;
    next->miss = (uint8_t)miss_queue.count;
    next->is_second_line = false;
    bool is_on_stack = address - line_watch_stack.stack_start < line_watch_stack.stack_size;
    LineUse *seen = &uses[use_count++];
    seen->address = address;
    seen->instruction = instruction;
    seen->context_tag = current_tag;
    seen->is_miss = use == USE_MISS;
    seen->frame_tag = SELDOM(is_on_stack) ? line_watch_stack.find_frame(address) : 0;
    return use;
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
    return is_full || use_count >= use_limit;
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

static void make_room(void)
{
    size_t room = recent_lines_make_room(recent_limit);
    use_limit = MIN(room, QUEUE_SIZE) - 1;
}

size_t line_watch_take(const Miss *misses, const LineUse **taken)
{
    uint32_t former_places[QUEUE_SIZE];
    Reuse reuses[QUEUE_SIZE];
    size_t count = use_count;
    *taken = uses;
    if (count == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(recent_uses[i].place = reuse_find(uses[i].address));
    recent_lines_add(recent_uses, count, former_places);
    reuse_take(former_places, count, reuses);
    for (size_t i = 0; i < count; i++) {
        LineUse *use = &uses[i];
        use->way = recent_uses[i].use.use == USE_MISS ? recent_uses[i].use.way : NO_WAY;
        use->evicted_bytes = (uint8_t)count_bits(pending[i].evicted_bytes);
        use->misses_last_level = use->is_miss & misses[pending[i].miss].misses_last_level;
        use->reuse = reuses[i];
        if (SELDOM(pending[i].is_second_line)) {
            use[-1].reuse.missed_sizes = MAX(use[-1].reuse.missed_sizes, use->reuse.missed_sizes);
            use->reuse.missed_sizes = 0;
        }
    }
    use_count = 0;
    make_room();
    return count;
}

void line_watch_see_small_caches(bool is_on)
{
    recent_limit = MIN(is_on ? FEWEST_RECENT : RECENT_LIMIT, way_count);
    reuse_see_small_caches(is_on);
    make_room();
}

void line_watch_end_turn(TurnListener *listener)
{
    for (size_t way = 0; way < way_count; way++) {
        uint64_t used = bytes[way][false] | bytes[way][true];
        if (used != 0)
            listener(first_level_data_line(way), used, bytes[way][true]);
        used_before[way] |= used;
        bytes[way][false] = bytes[way][true] = 0;
    }
}

void line_watch_init(void)
{
    way_count = (size_t)data_cache.geometry.sets * data_cache.geometry.ways;
    bytes = way_count <= SLOTTED_WAY_LIMIT ? line_watch_room
                                           : pages_allocate_dense(way_count * sizeof *bytes);
    used_before = pages_allocate_dense(way_count * sizeof *used_before);
    recent_lines_init();
    reuse_init(way_count);
    line_watch_see_small_caches(true);
}
