#include "analysis/profile/grouping.h"

Slice function_base_name(const Profile *profile, Slice name)
{
    size_t end = name.length;
    while (end > 0 && g_ascii_isdigit(name.start[end - 1]))
        end--;
    if (profile->has_recursion_levels && end > 1 && end < name.length &&
        name.start[end - 1] == '\'')
        name.length = end - 1;
    return name;
}

bool name_is_unknown(const char *name)
{
    return !*name || strcmp(name, "???") == 0 || g_str_has_prefix(name, "0x");
}

const char *name_or_unknown(const char *name)
{
    return *name ? name : "???";
}

const char *function_place(const char *file, const char *object)
{
    const char *path = !name_is_unknown(file) ? file : !name_is_unknown(object) ? object : "";
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool costs_set_overflow(GError **error)
{
    return error_set(error, "a sum of the profile's costs overflows 64 bits; it is damaged");
}

static FunctionKey entry_key(Profile *profile, FunctionKey key, GroupBy by)
{
    if (by == GROUP_BY_OBJECT)
        return (FunctionKey){.object = key.object};
    if (by == GROUP_BY_FILE) {
        bool known = !name_is_unknown(profile_text(profile, key.file));
        return (FunctionKey){.file = key.file, .object = known ? 0 : key.object};
    }
    Slice name = string_pool_slice(profile->strings, key.name);
    Slice base = function_base_name(profile, name);
    if (base.length < name.length)
        key.name = string_pool_add(profile->strings, base);
    return key;
}

bool grouping_init(Grouping *grouping, Profile *profile, GroupBy by, GError **error)
{
    const CostMap *functions = &profile->functions;
    *grouping =
        (Grouping){profile, by, g_new(uint32_t, cost_map_count(functions) + 1), {.width = 0}};
    cost_map_init(&grouping->entries, functions->width);
    for (uint32_t function = 0; function < cost_map_count(functions); function++) {
        CostKey key = {.function = entry_key(profile, profile_function(profile, function), by)};
        uint32_t entry = grouping->entry_of[function] = cost_map_insert(&grouping->entries, key);
        if (!costs_add(cost_map_row(&grouping->entries, entry), cost_map_row(functions, function),
                       functions->width, 1))
            return costs_set_overflow(error);
    }
    return true;
}

bool profile_fold_levels(Profile *profile, GError **error)
{
    CostMap *functions = &profile->functions;
    for (uint32_t function = 0; function < cost_map_count(functions); function++) {
        FunctionKey old = profile_function(profile, function);
        CostKey key = {.function = entry_key(profile, old, GROUP_BY_FUNCTION)};
        if (key.function.name == old.name)
            continue;
        int64_t *target = cost_map_row(functions, cost_map_insert(functions, key));
        if (!costs_add(target, cost_map_row(functions, function), functions->width, 1))
            return costs_set_overflow(error);
        memset(cost_map_row(functions, function), 0, functions->width * sizeof *target);
    }
    return true;
}

void grouping_clear(Grouping *grouping)
{
    g_free(grouping->entry_of);
    cost_map_clear(&grouping->entries);
}
