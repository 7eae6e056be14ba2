#include "engine/profile.h"

#include "engine/channel.h"
#include "engine/counters.h"
#include "engine/options.h"

enum { RECENT_COUNT = 1 << 12 };

typedef struct {
    VgHashNode node; /* its key is the address */
    EngineCosts costs;
} Instruction;

static VgHashTable *instructions;
static Instruction *recent[RECENT_COUNT]; /* spares most misses the table's division */

void profile_init(void)
{
    instructions = VG_(HT_construct)("instructions");
}

EngineCosts *profile_costs(Addr instruction)
{
    Instruction **found = &recent[instruction % RECENT_COUNT];
    if (!*found || (*found)->node.key != instruction)
        *found = VG_(HT_lookup)(instructions, instruction);
    if (!*found) {
        *found = VG_(calloc)("instruction", 1, sizeof **found);
        (*found)->node.key = instruction;
        VG_(HT_add_node)(instructions, *found);
    }
    return &(*found)->costs;
}

void profile_add_miss(Addr instruction, EngineEvent event, bool misses_last_level)
{
    EngineCosts *costs = profile_costs(instruction);
    costs->events[event + 1]++;
    costs->events[event + 2] += misses_last_level;
}

static Int compare_addresses(const void *left, const void *right)
{
    Addr a = (*(const VgHashNode *const *)left)->key;
    Addr b = (*(const VgHashNode *const *)right)->key;
    return (a > b) - (a < b);
}

/* Returns the last address that the message stands for. */
static Addr send_mapping(Addr instruction)
{
    const NSegment *segment = VG_(am_find_nsegment)(instruction);
    EngineMapping mapping = {0};
    const char *path = segment ? VG_(am_get_filename)(segment) : NULL;
    if (path)
        mapping = (EngineMapping){segment->start, (uint64_t)segment->offset, segment->ino};
    channel_send(ENGINE_MAPPING, &mapping, sizeof mapping, path);
    return segment ? segment->end : instruction;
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
    counters_move_to_profile();
    UInt count = 0;
    VgHashNode **sorted = VG_(HT_to_array)(instructions, &count);
    if (!sorted)
        return;
    VG_(ssort)(sorted, count, sizeof *sorted, compare_addresses);
    Addr mapping_end = 0;
    for (size_t i = 0; i < count; i++) {
        EngineAddressCosts entry = {sorted[i]->key, ((const Instruction *)sorted[i])->costs};
        if (entry.address > mapping_end)
            mapping_end = send_mapping(entry.address);
        channel_append(ENGINE_COSTS, &entry, sizeof entry);
    }
    VG_(free)(sorted);
    VG_(HT_destruct)(instructions, VG_(free));
    VG_(memset)(recent, 0, sizeof recent);
    profile_init();
}

void profile_send_before_unmapping(Addr start, size_t size)
{
    const NSegment *segment = NULL;
    for (Addr address = start; address - start < size; address = segment->end + 1) {
        if (!options.wants_profile || !(segment = VG_(am_find_nsegment)(address)))
            return;
        if (segment->kind == SkFileC && segment->hasT) {
            profile_send();
            return;
        }
    }
}
