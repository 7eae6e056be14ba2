#include "engine/sim/line_watch.h"

#include "engine/core/pages.h"
#include "engine/sim/first_level_use.h"
#include "engine/sim/recent_lines.h"

enum { FEWEST_RECENT = SMALLEST_CACHE_SIZE / DATA_LINE_SIZE, QUEUE_SIZE = MISS_QUEUE_SIZE };
_Static_assert(FEWEST_RECENT << SAMPLED_SIZE_COUNT == RECENT_LIMIT, "larger caches are exact");

uint64_t line_watch_times[SLOTTED_WAY_LIMIT] __attribute__((aligned(64)));
LineBytes line_watch_room[SLOTTED_WAY_LIMIT];
uint64_t *line_watch_used_before;
LineUseQueue line_watch_queue;
StackWatch line_watch_stack;

static LineUse *const uses = line_watch_queue.uses;
static LineBytes *bytes; /* by way, in this turn */
static size_t way_count, recent_limit;

INLINE bool fits_room(Geometry geometry)
{
    return (size_t)geometry.sets * geometry.ways <= SLOTTED_WAY_LIMIT;
}

INLINE uint64_t find_used(size_t way)
{
    return line_watch_used_before[way] | bytes[way][false] | bytes[way][true];
}

uint64_t line_watch_find_used(uint32_t way)
{
    return find_used(way);
}

INLINE size_t find_oldest(const uint64_t *times, size_t count)
{
    WayTime oldest = {0, times[0]};
#pragma GCC unroll 8
    for (size_t way = 1; way < count; way++)
        oldest = first_level_choose_older(oldest, (WayTime){way, times[way]});
    return oldest.way;
}

/* Returns whether the line had its slot. */
INLINE bool use_line(Geometry geometry, uint64_t line, WayUse *result)
{
    uint64_t *times = fits_room(geometry) ? line_watch_times : data_cache.times;
    uint64_t *lines = data_cache.lines;
    const LineSlot *slot = first_level_find(&data_cache, geometry, line, 0);
    size_t way = slot ? (size_t)(slot->way_time - times) : 0;
    Use use = USE_HIT;
    if (!slot) {
        size_t first = first_level_first_way(geometry, line);
        size_t place = first_level_find_in_set(lines + first, geometry.ways, line);
        bool is_miss = place == geometry.ways;
        way = first + (is_miss ? find_oldest(times + first, geometry.ways) : place);
        use = first_level_judge_use(is_miss, lines[way], line);
        first_level_free_slot(&data_cache, geometry, lines[way]);
        lines[way] = line;
        if (fits_room(geometry))
            data_cache.slots[slot_of(geometry, line)] = (LineSlot){line, .way_time = &times[way]};
    }
    *result = (WayUse){use, (uint32_t)way, times[way], first_level_take_time()};
    times[way] = result->time;
    return slot != NULL;
}

INLINE Use watch_line(Geometry geometry, uint64_t address, size_t size, uint64_t instruction,
                      bool is_write)
{
    WayUse in_way;
    bool had_slot = use_line(geometry, address / DATA_LINE_SIZE * DATA_LINE_SIZE, &in_way);
    LineBytes *own = (fits_room(geometry) ? line_watch_room : bytes) + in_way.way;
    LineUse *use = &uses[line_watch_queue.count];
    if (in_way.use == USE_MISS) {
        use->evicted_bytes = line_watch_used_before[in_way.way] | (*own)[false] | (*own)[true];
        line_watch_used_before[in_way.way] = (*own)[false] = (*own)[true] = 0;
    }
    (*own)[is_write] |= line_watch_mask(address, size);
    if (had_slot)
        return in_way.use;
    line_watch_queue.count++;
    use->address = address;
    use->instruction = instruction;
    use->in_way = in_way;
    use->context_tag = current_tag;
    use->frame_tag = 0;
    use->is_miss = in_way.use == USE_MISS;
    use->miss = (uint8_t)miss_queue.count;
    use->is_second_line = false;
    return in_way.use;
}

INLINE bool is_on_stack(uint64_t address)
{
    return address - line_watch_stack.stack_start < line_watch_stack.stack_size;
}

/* Returns whether a queue is full. */
INLINE bool queue(Use use, uint64_t address, uint8_t size, uint64_t instruction, AccessKind kind,
                  Wait wait)
{
    bool is_full = use != USE_HIT &&
                   last_level_enqueue(address, size, instruction, kind, wait, !(use & USE_MISS));
    return is_full || line_watch_queue.count >= line_watch_queue.limit;
}

static __attribute__((noinline)) bool watch_any(uint64_t address, uint8_t size,
                                                uint64_t instruction, Wait wait, AccessKind kind)
{
    LineUse *first = &uses[line_watch_queue.count];
    Use use = USE_HIT;
    for (uint64_t start = address, end = address + size; start < end;
         start = (start | (DATA_LINE_SIZE - 1)) + 1)
        use |=
            watch_line(data_cache.geometry, start, end - start, instruction, kind == ACCESS_WRITE);
    for (LineUse *each = first; each < &uses[line_watch_queue.count]; each++) {
        if (is_on_stack(each->address))
            each->frame_tag = line_watch_stack.find_frame(each->address);
        each->is_second_line = each > first;
        each->is_miss &= each == first || !first->is_miss;
    }
    return queue(use, address, size, instruction, kind, wait);
}

/* The same, with no call or loop for most accesses. */
INLINE bool watch(uint64_t address, uint8_t size, uint64_t instruction, AccessKind kind, Wait wait)
{
    if (SELDOM(!data_cache.is_usual || address % DATA_LINE_SIZE + size > DATA_LINE_SIZE ||
               is_on_stack(address)))
        return watch_any(address, size, instruction, wait, kind);
    __builtin_prefetch((const void *)address);
    Use use = watch_line(USUAL_FIRST_LEVEL, address, size, instruction, kind == ACCESS_WRITE);
    return queue(use, address, size, instruction, kind, wait);
}

bool line_watch_read(uint64_t address, uint8_t size, uint64_t instruction, Wait wait)
{
    return watch(address, size, instruction, ACCESS_READ, wait);
}

bool line_watch_write(uint64_t address, uint8_t size, uint64_t instruction)
{
    return watch(address, size, instruction, ACCESS_WRITE, WAIT_OVERLAPPED);
}

static void make_room(void)
{
    size_t room = recent_lines_make_room(recent_limit);
    line_watch_queue.limit = MIN(room, QUEUE_SIZE) - 1;
}

size_t line_watch_take(const LineUse **taken)
{
    uint32_t *places[QUEUE_SIZE];
    uint32_t former_places[QUEUE_SIZE];
    size_t count = line_watch_queue.count;
    *taken = uses;
    if (count == 0)
        return 0;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(places[i] = reuse_find(uses[i].address));
    recent_lines_add(uses, count, places, former_places);
    reuse_take(uses, count, former_places);
    line_watch_queue.count = 0;
    make_room();
    return count;
}

void line_watch_see_small_caches(bool is_on)
{
    recent_limit = MIN(is_on ? FEWEST_RECENT : RECENT_LIMIT, way_count);
    make_room();
    reuse_see_small_caches(is_on);
}

void line_watch_end_turn(TurnListener *listener)
{
    for (size_t way = 0; way < way_count; way++) {
        uint64_t used = bytes[way][false] | bytes[way][true];
        if (used != 0)
            listener(first_level_data_line(way), used, bytes[way][true]);
        line_watch_used_before[way] |= used;
        bytes[way][false] = bytes[way][true] = 0;
    }
}

void line_watch_init(void)
{
    way_count = (size_t)data_cache.geometry.sets * data_cache.geometry.ways;
    first_level_watch_data(way_count <= SLOTTED_WAY_LIMIT
                               ? line_watch_times
                               : pages_allocate_dense(way_count * sizeof *line_watch_times));
    bytes = way_count <= SLOTTED_WAY_LIMIT ? line_watch_room
                                           : pages_allocate_dense(way_count * sizeof *bytes);
    line_watch_used_before = pages_allocate_dense(way_count * sizeof *line_watch_used_before);
    recent_lines_init();
    reuse_init(way_count);
    line_watch_see_small_caches(true);
}
