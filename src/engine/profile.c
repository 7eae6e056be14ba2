#include "engine/profile.h"

#include "engine/channel.h"
#include "engine/counters.h"
#include "engine/hash.h"
#include "engine/options.h"
#include "engine/pages.h"

enum { MISS_SLOT_COUNT = 1 << 15 };

/* The misses of recent instructions, by address and event. The others' have been sent. */
typedef struct {
    Addr instruction;
    EngineEvent event;
    uint64_t first_level, last_level;
} Misses;

static Misses *misses;
static uint16_t used_slots[MISS_SLOT_COUNT];
static size_t used_count;

/* The addresses that the last mapping to be sent stands for. */
static Addr mapping_start, mapping_size;

void profile_init(void)
{
    misses = pages_allocate(MISS_SLOT_COUNT * sizeof *misses);
}

static void send_mapping(Addr instruction)
{
    const NSegment *segment = VG_(am_find_nsegment)(instruction);
    EngineMapping mapping = {0};
    const char *path = segment ? VG_(am_get_filename)(segment) : NULL;
    if (path)
        mapping = (EngineMapping){segment->start, (uint64_t)segment->offset, segment->ino};
    channel_send(ENGINE_MAPPING, &mapping, sizeof mapping, path);
    mapping_start = segment ? segment->start : instruction;
    mapping_size = segment ? segment->end - segment->start + 1 : 1;
}

static void send_cost(Addr instruction, EngineEvent event, uint64_t count)
{
    if (count == 0)
        return;
    if (instruction - mapping_start >= mapping_size)
        send_mapping(instruction);
    EngineAddressCost cost = {instruction, count << ENGINE_EVENT_BITS | event};
    channel_append(ENGINE_COSTS, &cost, sizeof cost);
}

static void send_misses(Misses *slot)
{
    send_cost(slot->instruction, slot->event + 1, slot->first_level);
    send_cost(slot->instruction, slot->event + 2, slot->last_level);
    slot->first_level = slot->last_level = 0;
}

void profile_add_miss(Addr instruction, EngineEvent event, bool misses_last_level)
{
    size_t index = hash_mix(instruction, event) % MISS_SLOT_COUNT;
    Misses *slot = &misses[index];
    if (slot->first_level == 0)
        used_slots[used_count++] = (uint16_t)index;
    else if (slot->instruction != instruction || slot->event != event)
        send_misses(slot);
    *slot =
        (Misses){instruction, event, slot->first_level + 1, slot->last_level + misses_last_level};
}

void profile_send_mapping_at(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (options.wants_profile && segment && segment->kind == SkFileC && segment->hasX)
        send_mapping(address);
}

void profile_send_mappings(void)
{
    Addr starts[STARTUP_SEGMENT_LIMIT];
    int count = VG_(am_get_segment_starts)(SkFileC, starts, STARTUP_SEGMENT_LIMIT);
    for (int i = 0; i < count; i++)
        profile_send_mapping_at(starts[i]);
}

void profile_send(void)
{
    if (!options.wants_profile)
        return;
    counters_hand_over(send_cost);
    while (used_count > 0)
        send_misses(&misses[used_slots[--used_count]]);
    /* The mappings are about to change, or another process is to go on from here. */
    mapping_size = 0;
}

void profile_send_before_unmapping(Addr start, size_t size)
{
    const NSegment *segment = NULL;
    for (Addr address = start; address - start < size; address = segment->end + 1) {
        if (!options.wants_profile || !(segment = VG_(am_find_nsegment)(address)))
            return;
        if (segment->hasT) {
            profile_send();
            return;
        }
    }
}
