#include "model/profile/profile.h"

#include "base/text.h"

Profile *profile_new(ProfileDetail detail)
{
    Profile *profile = g_new0(Profile, 1);
    profile->detail = detail % PROFILE_AND_STACKS;
    profile->wants_stacks = detail & PROFILE_AND_STACKS;
    profile->wants_data = detail & PROFILE_AND_DATA;
    profile->strings = string_pool_new();
    profile->formulas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    profile->sources = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    profile->command = g_strdup("");
    profile->tool = g_strdup("");
    profile->language = g_strdup("");
    return profile;
}

static void clear_maps(Profile *profile)
{
    cost_map_clear(&profile->functions);
    cost_map_clear(&profile->calls);
    cost_map_clear(&profile->lines);
    cost_map_clear(&profile->frames);
    cost_map_clear(&profile->samples);
}

void profile_free(Profile *profile)
{
    if (!profile)
        return;
    clear_maps(profile);
    data_misses_free(profile->data);
    string_pool_free(profile->strings);
    g_hash_table_unref(profile->formulas);
    g_hash_table_unref(profile->sources);
    g_free(profile->command);
    g_free(profile->tool);
    g_free(profile->language);
    g_free(profile);
}

void profile_set_events(Profile *profile, const Events *events)
{
    profile->events.count = events->count;
    for (size_t i = 0; i < events->count; i++)
        profile->events.names[i] = profile_keep_text(profile, events->names[i]);
    clear_maps(profile);
    cost_map_init(&profile->functions, events->count + 1);
    cost_map_init(&profile->calls, events->count + 1);
    cost_map_init(&profile->lines, events->count);
    cost_map_init(&profile->frames, 1);
    cost_map_init(&profile->samples, events->count + 1);
}

Counts profile_counts(const Profile *profile)
{
    return events_to_counts(&profile->events, profile->totals);
}

static void adopt_header(Profile *sum, const Profile *more)
{
    profile_set_events(sum, &more->events);
    text_replace(&sum->command, g_strdup(more->command));
    text_replace(&sum->tool, g_strdup(more->tool));
    text_replace(&sum->language, g_strdup(more->language));
    memcpy(sum->caches, more->caches, sizeof sum->caches);
    sum->has_recursion_levels = more->has_recursion_levels;
}

static bool have_same_events(const Profile *first, const Profile *second)
{
    g_autofree char *first_names = events_join(&first->events);
    g_autofree char *second_names = events_join(&second->events);
    return strcmp(first_names, second_names) == 0;
}

static bool add_row(CostMap *sum, CostKey key, const CostMap *more, uint32_t row, int64_t sign)
{
    uint32_t target = cost_map_insert(sum, key);
    return costs_add(cost_map_row(sum, target), cost_map_row(more, row), sum->width, sign);
}

bool profile_add(Profile *sum, const Profile *more, int64_t sign)
{
    if (sum->events.count == 0)
        adopt_header(sum, more);
    bool fits = have_same_events(sum, more) &&
                costs_add(sum->totals, more->totals, sum->events.count, sign);

    g_autofree StringId *strings = g_new(StringId, string_pool_count(more->strings));
    for (StringId id = 0; id < string_pool_count(more->strings); id++)
        strings[id] = string_pool_add(sum->strings, slice_of(profile_text(more, id)));

    g_autofree uint32_t *functions = g_new(uint32_t, cost_map_count(&more->functions) + 1);
    for (uint32_t row = 0; fits && row < cost_map_count(&more->functions); row++) {
        FunctionKey old = profile_function(more, row);
        CostKey key = {.function = {strings[old.name], strings[old.file], strings[old.object], 0}};
        functions[row] = cost_map_insert(&sum->functions, key);
        fits = add_row(&sum->functions, key, &more->functions, row, sign);
    }
    for (uint32_t row = 0; fits && row < cost_map_count(&more->calls); row++) {
        CallKey old = more->calls.keys[row].call;
        CostKey key = {
            .call = {functions[old.caller], functions[old.callee], strings[old.file], old.line}};
        fits = add_row(&sum->calls, key, &more->calls, row, sign);
    }
    for (uint32_t row = 0; fits && row < cost_map_count(&more->lines); row++) {
        LineKey old = more->lines.keys[row].line;
        CostKey key = {.line = {functions[old.function], strings[old.file], old.line, 0}};
        fits = add_row(&sum->lines, key, &more->lines, row, sign);
    }
    return fits;
}

const char *profiles_differ_in_language(const Profile *first, const Profile *second)
{
    if (strcmp(first->language, second->language) == 0)
        return NULL;
    return *first->language ? first->language : second->language;
}

bool profile_has_whole_data(const Profile *profile)
{
    const GArray *uses = profile->data ? profile->data->tables[DATA_USES] : NULL;
    int64_t misses = 0;
    for (size_t i = 0; uses && i < uses->len; i++)
        misses = number_add_saturating(misses,
                                       data_count_misses(g_array_index(uses, DataUse, i).counts));
    return uses && misses == profile_counts(profile).data_l1_miss;
}
