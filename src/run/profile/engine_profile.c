#include "run/profile/engine_profile.h"

#include "base/text.h"
#include "model/profile/stacks.h"
#include "run/profile/sample_spool.h"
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
    *recorded = (EngineProfile){profile,
                                code_map_new(profile),
                                g_ptr_array_new(),
                                g_hash_table_new(NULL, NULL),
                                g_array_new(FALSE, TRUE, sizeof(int64_t)),
                                g_array_new(FALSE, FALSE, sizeof(PeakShare)),
                                0,
                                NULL};
    g_ptr_array_add(recorded->phases, NULL);
    g_array_set_size(recorded->cycles, 1);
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
    g_array_unref(recorded->cycles);
    g_array_unref(recorded->peak);
    g_clear_pointer(&recorded->spool, fclose);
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
    g_array_set_size(recorded->cycles, recorded->phases->len);
    return recorded->phases->len - 1;
}

void engine_profile_add_cycles(EngineProfile *recorded, StringId phase, uint64_t cycles)
{
    g_array_index(recorded->cycles, uint64_t, phase) += cycles;
}

void engine_profile_offer_peak(EngineProfile *recorded, const GArray *shares)
{
    uint64_t size = 0;
    for (size_t i = 0; i < shares->len; i++)
        size += g_array_index(shares, PeakShare, i).size;
    if (size <= recorded->peak_size)
        return;
    recorded->peak_size = size;
    g_array_append_vals(g_array_set_size(recorded->peak, 0), shares->data, shares->len);
}

static void drop_samples(EngineProfile *recorded)
{
    cost_map_empty(&recorded->profile->samples);
    g_array_set_size(g_array_set_size(recorded->cycles, 0), recorded->phases->len);
}

void engine_profile_reset(EngineProfile *recorded)
{
    drop_samples(recorded);
    g_clear_pointer(&recorded->spool, fclose);
    g_array_set_size(recorded->peak, 0);
    recorded->peak_size = 0;
}

static uint64_t *costs_of(const EngineProfile *recorded, uint32_t row)
{
    return (uint64_t *)cost_map_row(&recorded->profile->samples, row);
}

/*
 * Each sample is rounded by itself, so that one whose work is the same does not change. The largest
 * of each phase makes up the difference, and the others what it cannot.
 */
static void round_ticks(EngineProfile *recorded)
{
    const CostMap *samples = &recorded->profile->samples;
    uint64_t *left = (uint64_t *)recorded->cycles->data;
    g_autofree uint64_t **largest = g_new0(uint64_t *, recorded->cycles->len);
    for (uint32_t row = 0; row < cost_map_count(samples); row++) {
        uint64_t *cycles = &costs_of(recorded, row)[EVENT_TICKS];
        StringId phase = samples->keys[row].sample.phase;
        *cycles = (*cycles + TICKS_PER_CYCLE / 2) / TICKS_PER_CYCLE;
        if (!largest[phase] || *cycles > *largest[phase])
            largest[phase] = cycles;
    }
    for (uint32_t row = 0; row < cost_map_count(samples); row++) {
        uint64_t *cycles = &costs_of(recorded, row)[EVENT_TICKS];
        StringId phase = samples->keys[row].sample.phase;
        if (cycles != largest[phase])
            left[phase] -= *cycles = MIN(*cycles, left[phase]);
    }
    for (size_t phase = 0; phase < recorded->cycles->len; phase++)
        if (largest[phase])
            *largest[phase] = left[phase];
}

bool engine_profile_set_aside(EngineProfile *recorded, const char *folder)
{
    enum { FEWEST_SAMPLES = 50000 };
    if (cost_map_count(&recorded->profile->samples) < FEWEST_SAMPLES)
        return true;
    g_autofree char *path = g_build_filename(folder, "samples", NULL);
    if (!recorded->spool && !(recorded->spool = fopen(path, "w+e")))
        return false;
    round_ticks(recorded);
    bool is_written = sample_spool_write(recorded->spool, &recorded->profile->samples);
    drop_samples(recorded);
    return is_written;
}

static void add_peak(EngineProfile *recorded)
{
    for (size_t i = 0; i < recorded->peak->len; i++) {
        PeakShare share = g_array_index(recorded->peak, PeakShare, i);
        uint32_t row = cost_map_insert(&recorded->profile->samples, (CostKey){.sample = share.key});
        costs_of(recorded, row)[EVENT_PEAK_MEMORY] += share.size;
    }
}

StringId *engine_profile_name_phases(const EngineProfile *recorded)
{
    Profile *profile = recorded->profile;
    StringId *names = g_new0(StringId, recorded->phases->len);
    for (size_t i = 1; i < recorded->phases->len; i++) {
        const char *path = *(char *const *)recorded->phases->pdata[i];
        g_autofree char *printable = text_printable(slice_of(path ? path : ""));
        names[i] = string_pool_add(profile->strings, slice_of(printable));
    }
    return names;
}

static bool name_phases(EngineProfile *recorded)
{
    Profile *profile = recorded->profile;
    g_autofree StringId *names = engine_profile_name_phases(recorded);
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
    cost_map_clear(&numbered);
    return fits &&
           (!recorded->spool || sample_spool_read(recorded->spool, names, &profile->samples));
}

Profile *engine_profile_finish(EngineProfile *recorded)
{
    round_ticks(recorded);
    add_peak(recorded);
    if (((recorded->phases->len > 1 || recorded->spool) && !name_phases(recorded)) ||
        !stacks_sum_up(recorded->profile))
        return NULL;
    source_hashes_add(recorded->profile);
    return g_steal_pointer(&recorded->profile);
}
