#include "run/tool/engine_profile.h"

#include "base/text.h"
#include "run/tool/symbols.h"

#include <inttypes.h>

const Events engine_events = {ENGINE_EVENT_COUNT, {ENGINE_EVENT_NAMES}};

struct EngineProfile {
    GPtrArray *files; /* of Symbols, or NULL where there are none; the first stands for no file */
    GHashTable *numbers; /* from a file's inode and path to its place in `files` */
    Profile *profile;

    /* Most costs follow another of the same instruction or line. */
    uint32_t file;
    uint64_t offset;
    SourcePlace place;
    FunctionKey key;
    uint32_t function, line; /* rows */
};

static void free_symbols(void *symbols)
{
    symbols_free(symbols);
}

static StringId add_name(Profile *profile, const char *name)
{
    g_autofree char *printable =
        name && !text_is_printable(name) ? text_printable(slice_of(name)) : NULL;
    return string_pool_add(profile->strings, slice_of(printable ? printable : name ? name : "???"));
}

EngineProfile *engine_profile_new(void)
{
    EngineProfile *profile = g_new0(EngineProfile, 1);
    profile->files = g_ptr_array_new_with_free_func(free_symbols);
    g_ptr_array_add(profile->files, NULL);
    profile->numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    profile->profile = profile_new(PROFILE_LINES);
    profile_set_events(profile->profile, &engine_events);
    profile->file = UINT32_MAX;
    profile->key.name = profile->key.file = add_name(profile->profile, NULL);
    return profile;
}

void engine_profile_free(EngineProfile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->files);
    g_hash_table_unref(profile->numbers);
    profile_free(profile->profile);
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

static void go_to(EngineProfile *last, uint32_t file, uint64_t offset)
{
    if (file == last->file && offset == last->offset)
        return;
    Profile *profile = last->profile;
    Symbols *symbols = last->files->pdata[file];
    SourcePlace place = symbols ? symbols_find(symbols, offset) : (SourcePlace){0};
    bool is_new_function = file != last->file || place.function != last->place.function ||
                           place.file != last->place.file;
    if (place.function != last->place.function)
        last->key.name = add_name(profile, place.function);
    if (place.file != last->place.file)
        last->key.file = add_name(profile, place.file);
    if (is_new_function)
        last->function = cost_map_insert(&profile->functions, (CostKey){.function = last->key});
    if (is_new_function || place.line != last->place.line)
        last->line = cost_map_insert(
            &profile->lines, (CostKey){.line = {last->function, last->key.file, place.line, 0}});
    last->file = file;
    last->offset = offset;
    last->place = place;
}

bool engine_profile_add(EngineProfile *recorded, CodeMapping mapping, Slice costs)
{
    Profile *profile = recorded->profile;
    for (EngineAddressCost cost; costs.length >= sizeof cost;
         costs = slice_skip(costs, sizeof cost)) {
        memcpy(&cost, costs.start, sizeof cost);
        size_t event = cost.count_and_event % (1 << ENGINE_EVENT_BITS);
        int64_t count = (int64_t)(cost.count_and_event >> ENGINE_EVENT_BITS);
        if (event >= ENGINE_EVENT_COUNT || !costs_add(&profile->totals[event], &count, 1, 1))
            return false;
        go_to(recorded, mapping.file, cost.address - mapping.bias);
        cost_map_row(&profile->functions, recorded->function)[event] += count;
        cost_map_row(&profile->lines, recorded->line)[event] += count;
    }
    return costs.length == 0;
}

Profile *engine_profile_finish(EngineProfile *profile)
{
    return g_steal_pointer(&profile->profile);
}
