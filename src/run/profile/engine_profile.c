#include "run/profile/engine_profile.h"

#include "base/text.h"
#include "model/profile/stacks.h"
#include "store/source_hashes.h"

_Static_assert((int)ENGINE_EVENT_COUNT <= EVENT_LIMIT, "a profile has room for each event");

const Events engine_events = {ENGINE_EVENT_COUNT,
                              {
#define EVENT(constant, name, combination) name,
#include "engine/events.def"
#undef EVENT
                              }};

EngineProfile *engine_profile_new(void)
{
    EngineProfile *recorded = g_new(EngineProfile, 1);
    Profile *profile = profile_new(PROFILE_LINES);
    profile_set_events(profile, &engine_events);
    *recorded = (EngineProfile){profile, code_map_new(profile), g_ptr_array_new(),
                                g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(recorded->phases, NULL);
    return recorded;
}

void engine_profile_free(EngineProfile *recorded)
{
    if (!recorded)
        return;
    code_map_free(recorded->code);
    profile_free(recorded->profile);
    g_ptr_array_unref(recorded->phases);
    g_hash_table_unref(recorded->phase_numbers);
    g_free(recorded);
}

StringId engine_profile_phase(EngineProfile *recorded, char *const *path)
{
    StringId number =
        path ? GPOINTER_TO_UINT(g_hash_table_lookup(recorded->phase_numbers, path)) : 0;
    if (!path || number != 0)
        return number;
    g_hash_table_insert(recorded->phase_numbers, (void *)path,
                        GUINT_TO_POINTER(recorded->phases->len));
    g_ptr_array_add(recorded->phases, (void *)path);
    return recorded->phases->len - 1;
}

void engine_profile_reset(EngineProfile *recorded)
{
    size_t width = recorded->profile->samples.width;
    cost_map_clear(&recorded->profile->samples);
    cost_map_init(&recorded->profile->samples, width);
}

static bool name_phases(EngineProfile *recorded)
{
    Profile *profile = recorded->profile;
    g_autofree StringId *names = g_new0(StringId, recorded->phases->len);
    for (size_t i = 1; i < recorded->phases->len; i++) {
        const char *path = *(char *const *)recorded->phases->pdata[i];
        g_autofree char *printable = text_printable(slice_of(path ? path : ""));
        names[i] = string_pool_add(profile->strings, slice_of(printable));
    }
    g_auto(CostMap) numbered = profile->samples;
    cost_map_init(&profile->samples, numbered.width);
    bool fits = true;
    for (uint32_t row = 0; row < cost_map_count(&numbered); row++) {
        CostKey key = numbered.keys[row];
        key.sample.phase = names[key.sample.phase];
        uint32_t target = cost_map_insert(&profile->samples, key);
        fits &= costs_add(cost_map_row(&profile->samples, target), cost_map_row(&numbered, row),
                          numbered.width, 1);
    }
    return fits;
}

Profile *engine_profile_finish(EngineProfile *recorded)
{
    if ((recorded->phases->len > 1 && !name_phases(recorded)) || !stacks_sum_up(recorded->profile))
        return NULL;
    source_hashes_add(recorded->profile);
    return g_steal_pointer(&recorded->profile);
}
