#include "model/profile/stacks.h"

#include "base/heap.h"
#include "base/text.h"
#include "model/own_work.h"
#include "model/profile/function_pattern.h"

bool profile_has_stacks(const Profile *profile)
{
    int64_t sum[EVENT_LIMIT] = {0};
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++)
        if (!costs_add(sum, cost_map_row(&profile->samples, row), profile->events.count, 1))
            return false;
    return cost_map_count(&profile->samples) > 0 && memcmp(sum, profile->totals, sizeof sum) == 0;
}

int64_t *stacks_inclusive_costs(const Profile *profile)
{
    size_t width = profile->samples.width;
    g_autofree int64_t *costs = g_new0(int64_t, (cost_map_count(&profile->frames) + 1) * width);
    heap_expect_filling(costs, cost_map_count(&profile->frames) * width * sizeof *costs);
    bool fits = true;
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++)
        fits &= costs_add(costs + (size_t)profile->samples.keys[row].sample.frame * width,
                          cost_map_row(&profile->samples, row), width, 1);
    for (int32_t frame = (int32_t)cost_map_count(&profile->frames); frame-- > 0;) {
        int32_t parent = profile_frame(profile, frame).parent;
        if (parent != NO_FRAME)
            fits &= costs_add(costs + (size_t)parent * width, costs + (size_t)frame * width,
                              width - 1, 1);
    }
    return fits ? g_steal_pointer(&costs) : NULL;
}

/* One walk through the tree, which counts how often each group is on the way to a frame. */
bool *stacks_find_recursion(const Profile *profile, const uint32_t *group_of_frame,
                            size_t group_count)
{
    int32_t count = (int32_t)cost_map_count(&profile->frames);
    g_autofree int32_t *links = g_new(int32_t, 2 * (size_t)count + 1);
    int32_t *siblings = memset(links, NO_FRAME, (2 * (size_t)count + 1) * sizeof *links);
    int32_t *children = links + count + 1; /* also at NO_FRAME */
    for (int32_t frame = 0; frame < count; frame++) {
        siblings[frame] = children[profile_frame(profile, frame).parent];
        children[profile_frame(profile, frame).parent] = frame;
    }
    g_autofree uint32_t *open = g_new0(uint32_t, group_count + 1);
    bool *is_recursive = g_new0(bool, (size_t)count + 1);
    for (int32_t frame = NO_FRAME; frame != NO_FRAME || children[NO_FRAME] != NO_FRAME;) {
        int32_t child = children[frame];
        uint32_t *depth = &open[group_of_frame[child != NO_FRAME ? child : frame]];
        if (child != NO_FRAME) {
            children[frame] = siblings[child];
            is_recursive[frame = child] = (*depth)++ > 0;
        } else {
            --*depth;
            frame = profile_frame(profile, frame).parent;
        }
    }
    return is_recursive;
}

void stacks_sum_frames(const Profile *profile, const bool *is_chosen, const GArray *rows,
                       int64_t costs[EVENT_LIMIT + 1])
{
    const CostMap *samples = &profile->samples;
    memset(costs, 0, (EVENT_LIMIT + 1) * sizeof *costs);
    for (uint32_t i = 0; is_chosen && i < (rows ? rows->len : cost_map_count(samples)); i++) {
        uint32_t row = rows ? g_array_index(rows, uint32_t, i) : i;
        if (is_chosen[samples->keys[row].sample.frame])
            costs_add(costs, cost_map_row(samples, row), samples->width, 1);
    }
}

void stacks_sum_folded(const Profile *profile, const GArray *rows, int64_t costs[EVENT_LIMIT + 1])
{
    g_autofree bool *is_folded = function_pattern_find_frames(profile, FOLDED_FRAMES);
    stacks_sum_frames(profile, is_folded, rows, costs);
}

/* By frame: its function, or as in callgrind's files f'2 for f within f. */
static uint32_t *find_levels(Profile *profile)
{
    size_t count = cost_map_count(&profile->functions);
    uint32_t *functions = g_new(uint32_t, cost_map_count(&profile->frames) + 1);
    for (int32_t frame = 0; frame < (int32_t)cost_map_count(&profile->frames); frame++)
        functions[frame] = profile_frame(profile, frame).function;
    g_autofree bool *is_recursive = stacks_find_recursion(profile, functions, count);
    g_autofree uint32_t *deeper = g_new0(uint32_t, count + 1);
    for (int32_t frame = 0; frame < (int32_t)cost_map_count(&profile->frames); frame++) {
        uint32_t function = profile_frame(profile, frame).function;
        if (is_recursive[frame] && deeper[function] == 0) {
            CostKey key = profile->functions.keys[function];
            g_autofree char *name =
                g_strconcat(profile_text(profile, key.function.name), "'2", NULL);
            key.function.name = string_pool_add(profile->strings, slice_of(name));
            deeper[function] = cost_map_insert(&profile->functions, key);
        }
        functions[frame] = is_recursive[frame] ? deeper[function] : function;
    }
    return functions;
}

static bool add_to(CostMap *map, CostKey key, const int64_t *costs)
{
    if (costs_are_zero(costs, map->width))
        return true;
    uint32_t row = cost_map_insert(map, key);
    return costs_add(cost_map_row(map, row), costs, map->width, 1);
}

static void clear_sums(Profile *profile)
{
    size_t width = profile->events.count;
    memset(profile->totals, 0, sizeof profile->totals);
    for (uint32_t row = 0; row < cost_map_count(&profile->functions); row++)
        memset(cost_map_row(&profile->functions, row), 0, (width + 1) * sizeof(int64_t));
    cost_map_clear(&profile->lines);
    cost_map_clear(&profile->calls);
    cost_map_init(&profile->lines, width);
    cost_map_init(&profile->calls, width + 1);
}

bool stacks_sum_up(Profile *profile)
{
    clear_sums(profile);
    profile->has_recursion_levels = true;
    g_autofree uint32_t *functions = find_levels(profile);
    g_autofree int64_t *inclusive = stacks_inclusive_costs(profile);
    size_t width = profile->samples.width;
    bool fits = inclusive != NULL;
    for (uint32_t row = 0; fits && row < cost_map_count(&profile->samples); row++) {
        SampleKey key = profile->samples.keys[row].sample;
        const int64_t *costs = cost_map_row(&profile->samples, row);
        fits =
            costs_add(profile->totals, costs, width - 1, 1) &&
            costs_add(cost_map_row(&profile->functions, functions[key.frame]), costs, width, 1) &&
            add_to(&profile->lines,
                   (CostKey){.line = {functions[key.frame], key.file, key.line, 0}}, costs);
    }
    for (int32_t frame = 0; fits && frame < (int32_t)cost_map_count(&profile->frames); frame++) {
        FrameKey key = profile_frame(profile, frame);
        if (key.parent != NO_FRAME)
            fits = add_to(
                &profile->calls,
                (CostKey){.call = {functions[key.parent], functions[frame], key.file, key.line}},
                inclusive + (size_t)frame * width);
    }
    return fits;
}

bool phase_is_within(const char *phase, const char *wanted)
{
    return !*wanted || (g_str_has_prefix(phase, wanted) && strchr("/", phase[strlen(wanted)]));
}

/* NULL unless the profile names an interpreter's own work. */
static bool *find_own_work(const Profile *profile)
{
    static const char *const of_interpreter[] = {"{startup}", "{compile}", "{shutdown}", NULL};
    size_t count = cost_map_count(&profile->frames);
    if (!*profile->language)
        return NULL;
    bool *is_own = memset(g_new(bool, count + 1), true, count);
    for (const char *const *name = of_interpreter; *name; name++) {
        g_autofree bool *is_within = function_pattern_find_frames(profile, *name);
        for (size_t i = 0; is_within && i < count; i++)
            is_own[i] &= !is_within[i];
    }
    return is_own;
}

bool *stacks_find_unmarked_phase(const Profile *profile, const char *phase)
{
    return strcmp(phase, PHASE_OF_SCRIPT) == 0 ? find_own_work(profile)
                                               : function_pattern_find_frames(profile, phase);
}

static bool reject_phase(const Profile *profile, const char *phase, GError **error)
{
    enum { MOST_NAMES = 12 };
    g_autoptr(GTree) names = name_tree_new();
    for (uint32_t row = 0;
         row < cost_map_count(&profile->samples) && g_tree_nnodes(names) < MOST_NAMES; row++)
        if (profile->samples.keys[row].sample.phase != 0)
            g_tree_insert(names,
                          g_strdup(profile_text(profile, profile->samples.keys[row].sample.phase)),
                          NULL);
    if (g_tree_nnodes(names) == 0)
        return error_set(error, "the profile has no phases; make it with the engine and --phases");
    g_autoptr(GString) list = g_string_new("");
    for (GTreeNode *node = g_tree_node_first(names); node; node = g_tree_node_next(node))
        g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "",
                               (const char *)g_tree_node_key(node));
    return error_set(error, "the profile has no phase \"%s\"; try %s", phase, list->str);
}

bool stacks_keep_phase(Profile *profile, const char *phase, GError **error)
{
    CostMap *samples = &profile->samples;
    bool has_stacks = profile_has_stacks(profile);
    g_autofree bool *is_kept = g_new(bool, cost_map_count(samples) + 1);
    bool is_marked = false;
    for (uint32_t row = 0; row < cost_map_count(samples); row++)
        is_marked |= is_kept[row] =
            phase_is_within(profile_text(profile, samples->keys[row].sample.phase), phase);
    g_autofree bool *in_function = is_marked ? NULL : stacks_find_unmarked_phase(profile, phase);
    if (!is_marked && !in_function)
        return reject_phase(profile, phase, error);
    for (uint32_t row = 0; row < cost_map_count(samples); row++)
        if (in_function ? !in_function[samples->keys[row].sample.frame] : !is_kept[row])
            memset(cost_map_row(samples, row), 0, samples->width * sizeof(int64_t));
    if (in_function)
        g_clear_pointer(&profile->data, data_misses_free);
    if (profile->data)
        data_misses_keep_phase(profile->data, phase);
    if (!has_stacks || !stacks_sum_up(profile))
        return error_set(error, "only some of the profiles have phases; read them one at a time");
    return true;
}

/* The length of "script/parse" in "script/parse/lex", for the name "parse"; or 0. */
static size_t find_inner_phase(const char *path, const char *name)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (phase_is_within(slash + 1, name))
            return (size_t)(slash + 1 - path) + strlen(name);
    return 0;
}

bool stacks_keep_typed_phase(Profile *profile, const char *name, GError **error)
{
    g_autoptr(GTree) paths = name_tree_new();
    for (uint32_t row = 0; row < cost_map_count(&profile->samples); row++) {
        const char *path = profile_text(profile, profile->samples.keys[row].sample.phase);
        if (phase_is_within(path, name))
            return stacks_keep_phase(profile, name, error);
        size_t length = find_inner_phase(path, name);
        if (length > 0)
            g_tree_insert(paths, g_strndup(path, length), NULL);
    }
    GTreeNode *first = g_tree_node_first(paths);
    if (first && g_tree_node_next(first))
        return error_set(error, "several phases are named \"%s\"; choose one, such as %s or %s",
                         name, (const char *)g_tree_node_key(first),
                         (const char *)g_tree_node_key(g_tree_node_next(first)));
    return stacks_keep_phase(profile, first ? g_tree_node_key(first) : name, error);
}
