#include "run/tool/engine_profile.h"

#include "base/text.h"
#include "run/tool/symbols.h"

#include <inttypes.h>

const Events engine_events = {ENGINE_EVENT_COUNT, {ENGINE_EVENT_NAMES}};

struct EngineProfile {
    GPtrArray *files; /* of Symbols, or NULL where there are none; the first stands for no file */
    GHashTable *numbers; /* from a file's inode and path to its place in `files` */
    CostMap costs;       /* by file and offset */
};

static void free_symbols(void *symbols)
{
    symbols_free(symbols);
}

EngineProfile *engine_profile_new(void)
{
    EngineProfile *profile = g_new(EngineProfile, 1);
    profile->files = g_ptr_array_new_with_free_func(free_symbols);
    g_ptr_array_add(profile->files, NULL);
    profile->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cost_map_init(&profile->costs, ENGINE_EVENT_COUNT);
    return profile;
}

void engine_profile_free(EngineProfile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->files);
    g_hash_table_unref(profile->numbers);
    cost_map_clear(&profile->costs);
    g_free(profile);
}

CodeMapping engine_profile_map(EngineProfile *profile, const EngineMapping *mapping, Slice path)
{
    if (path.length == 0)
        return (CodeMapping){0};
    g_autofree char *name = slice_copy(path);
    g_autofree char *identity = g_strdup_printf("%" PRIu64 " %s", mapping->inode, name);
    uint32_t file = GPOINTER_TO_UINT(g_hash_table_lookup(profile->numbers, identity));
    if (file == 0) {
        file = profile->files->len;
        g_ptr_array_add(profile->files, symbols_open(name, mapping->inode));
        g_hash_table_insert(profile->numbers, g_steal_pointer(&identity), GUINT_TO_POINTER(file));
    }
    return (CodeMapping){file, mapping->start - mapping->offset};
}

bool engine_profile_add(EngineProfile *profile, CodeMapping mapping, Slice costs)
{
    for (EngineAddressCosts entry; costs.length >= sizeof entry;
         costs = slice_skip(costs, sizeof entry)) {
        memcpy(&entry, costs.start, sizeof entry);
        CostKey key = {.words = {mapping.file, mapping.file ? entry.address - mapping.bias : 0}};
        uint32_t row = cost_map_insert(&profile->costs, key);
        if (!costs_add(cost_map_row(&profile->costs, row), (const int64_t *)entry.costs.events,
                       ENGINE_EVENT_COUNT, 1))
            return false;
    }
    return costs.length == 0;
}

static StringId add_name(Profile *profile, const char *name, StringId unknown)
{
    if (!name)
        return unknown;
    g_autofree char *printable = text_is_printable(name) ? NULL : text_printable(slice_of(name));
    return string_pool_add(profile->strings, slice_of(printable ? printable : name));
}

static void add_to_row(CostMap *map, uint32_t row, const int64_t *costs)
{
    costs_add(cost_map_row(map, row), costs, ENGINE_EVENT_COUNT, 1);
}

Profile *engine_profile_finish(EngineProfile *recorded)
{
    Profile *profile = profile_new(PROFILE_LINES);
    profile_set_events(profile, &engine_events);
    StringId unknown = string_pool_add(profile->strings, slice_of("???"));
    SourcePlace last = {0};
    FunctionKey key = {unknown, unknown, 0, 0};
    for (uint32_t row = 0; row < cost_map_count(&recorded->costs); row++) {
        const uint64_t *address = recorded->costs.keys[row].words;
        Symbols *symbols = recorded->files->pdata[address[0]];
        SourcePlace place = symbols ? symbols_find(symbols, address[1]) : (SourcePlace){0};
        if (place.function != last.function)
            key.name = add_name(profile, place.function, unknown);
        if (place.file != last.file)
            key.file = add_name(profile, place.file, unknown);
        last = place;

        const int64_t *costs = cost_map_row(&recorded->costs, row);
        uint32_t function = cost_map_insert(&profile->functions, (CostKey){.function = key});
        CostKey line = {.line = {function, key.file, place.line, 0}};
        add_to_row(&profile->functions, function, costs);
        add_to_row(&profile->lines, cost_map_insert(&profile->lines, line), costs);
        costs_add(profile->totals, costs, ENGINE_EVENT_COUNT, 1);
    }
    return profile;
}
