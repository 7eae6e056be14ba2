#include "analysis/profile/collections.h"

#include "analysis/profile/event_stacks.h"
#include "model/profile/stacks.h"
#include "model/table/table.h"

/* A frame has the highest of its own and its callers'. */
typedef enum { OTHER_WORK, COLLECTS, IS_ASKED_FOR } Role;

static Role find_role(const char *name)
{
    if (g_strv_contains(NAMES("gc.collect", "gc_collect_cycles", "malloc_trim", "sysmalloc"), name))
        return IS_ASKED_FOR;
    return g_strv_contains(NAMES("{gc}", "malloc_consolidate", "_int_malloc"), name) ? COLLECTS
                                                                                     : OTHER_WORK;
}

bool collections_find(const LineMap *map, Side side, const char *phase, Counts *counts)
{
    const Profile *profile = map->pairing->profiles[side];
    if (!map->has_stacks || (*phase && !event_stacks_find_phase(map->phases[side], profile, phase)))
        return false;
    g_autofree Role *of_function = g_new(Role, cost_map_count(&profile->functions) + 1);
    for (uint32_t function = 0; function < cost_map_count(&profile->functions); function++)
        of_function[function] =
            find_role(profile_text(profile, profile_function(profile, function).name));
    size_t count = cost_map_count(&profile->frames);
    g_autofree Role *roles = g_new(Role, count + 1);
    g_autofree bool *collects = g_new(bool, count + 1);
    g_autofree bool *starts = g_new(bool, count + 1);
    for (int32_t frame = 0; frame < (int32_t)count; frame++) {
        FrameKey key = profile_frame(profile, frame);
        Role above = key.parent != NO_FRAME ? roles[key.parent] : OTHER_WORK;
        roles[frame] = MAX(above, of_function[key.function]);
        collects[frame] = roles[frame] == COLLECTS;
        starts[frame] = collects[frame] && above == OTHER_WORK;
    }
    const GArray *rows = g_hash_table_lookup(map->phases[side], phase);
    int64_t costs[EVENT_LIMIT + 1];
    stacks_sum_frames(profile, collects, rows, costs);
    *counts = events_to_counts(&profile->events, costs);
    stacks_sum_frames(profile, starts, rows, costs);
    counts->calls = costs[profile->events.count];
    return true;
}
