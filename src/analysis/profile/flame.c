#include "analysis/profile/flame.h"

#include "analysis/profile/estimate_stacks.h"
#include "analysis/profile/grouping.h"
#include "analysis/profile/match_functions.h"
#include "base/text.h"
#include "model/own_work.h"
#include "model/profile/own_code.h"
#include "model/profile/stacks.h"

typedef struct {
    FlameGraph *graph;
    CostMap nodes;     /* by parent and function; in step with the graph's */
    CostMap functions; /* by name, file and object; in step with the graph's */
    FileNames *file_names;
    const Pairing *pairing; /* NULL for one profile */
} Builder;

static StringId add_text(FlameGraph *graph, Slice text)
{
    g_autofree char *printable = text_printable(text);
    return string_pool_add(graph->strings, slice_of(printable));
}

/* Code with no symbols has other addresses in another build, so there it is named by its object. */
static uint32_t add_function(Builder *builder, const Profile *profile, Side side, uint32_t function)
{
    FlameGraph *graph = builder->graph;
    FunctionKey key = profile_function(profile, function);
    FunctionPair named = {name_or_unknown(profile_text(profile, key.name)),
                          profile_text(profile, key.file),
                          .object = profile_text(profile, key.object)};
    if (builder->pairing)
        named = *pairing_pair(builder->pairing, pairing_pair_of(builder->pairing, side, function));
    const char *place = file_names_place(builder->file_names, named.file, named.object);
    g_autofree char *unknown =
        strcmp(named.name, "???") == 0 && *place ? g_strdup_printf("??? (%s)", place) : NULL;
    key = (FunctionKey){
        add_text(graph, function_base_name(profile, slice_of(unknown ? unknown : named.name))),
        add_text(graph, slice_of(named.file)), add_text(graph, slice_of(named.object)), 0};
    uint32_t index = cost_map_insert(&builder->functions, (CostKey){.function = key});
    FlameFunction added = {key.name, .place = add_text(graph, slice_of(place))};
    if (index == graph->functions->len)
        g_array_append_val(graph->functions, added);
    return index;
}

static void add_side(Builder *builder, const Profile *profile, Side side, const EventStacks *stacks)
{
    g_autofree bool *is_own = own_code_find(profile);
    g_autofree uint32_t *added = g_new0(uint32_t, cost_map_count(&profile->functions) + 1);
    g_autofree int32_t *node_of = g_new(int32_t, stacks->frames->len + 1);
    for (int32_t frame = 0; frame < (int32_t)stacks->frames->len; frame++) {
        FrameKey key = event_stacks_frame(stacks, frame);
        if (added[key.function] == 0)
            added[key.function] = add_function(builder, profile, side, key.function);
        FlameNode node = {key.parent != NO_FRAME ? node_of[key.parent] : 0,
                          .function = added[key.function]};
        flame_function(builder->graph, node.function)->is_own = is_own[key.function];
        node_of[frame] = (int32_t)cost_map_insert(
            &builder->nodes, (CostKey){.frame = {node.parent, node.function, 0, 0}});
        if (node_of[frame] == (int32_t)builder->graph->nodes->len)
            g_array_append_val(builder->graph->nodes, node);
    }
    for (size_t i = 0; i < stacks->samples->len; i++) {
        const Sample *sample = &g_array_index(stacks->samples, Sample, i);
        int64_t *self = &flame_node(builder->graph, node_of[sample->frame])->self[side];
        *self = number_add_saturating(*self, sample->cost);
    }
}

static const char *keep_text(FlameGraph *graph, const char *text)
{
    return string_pool_text(graph->strings, add_text(graph, slice_of(text)));
}

/* If one side has no stacks, both are estimated, so that they are wrong alike. */
FlameGraph *flame_build(Profile *before, Profile *after, const char *event, const char *subtitle,
                        GError **error)
{
    g_autoptr(FlameGraph) graph = flame_graph_new();
    Profile *profiles[SIDE_COUNT] = {before, after};
    EventColumn columns[SIDE_COUNT];
    event = event ? event : after->events.names[0];
    for (Side side = before ? SIDE_BEFORE : SIDE_AFTER; side < SIDE_COUNT; side++) {
        if (!event_column_find(profiles[side], event, &columns[side], error))
            return NULL;
        graph->is_estimated |= !profile_has_stacks(profiles[side]);
    }
    EventStacks *stacks[SIDE_COUNT] = {NULL, NULL};
    for (Side side = before ? SIDE_BEFORE : SIDE_AFTER; side < SIDE_COUNT; side++)
        stacks[side] = graph->is_estimated
                           ? stacks_estimate(profiles[side], &columns[side])
                           : event_stacks_select(profiles[side], &columns[side], NULL);
    g_autoptr(Pairing) pairing = before ? pairing_new(before, after, NULL, error) : NULL;
    g_autoptr(GHashTable) file_names = file_names_new(after);
    Builder builder = {graph, .file_names = file_names, pairing};
    cost_map_init(&builder.nodes, 1);
    cost_map_init(&builder.functions, 1);
    cost_map_insert(&builder.nodes, (CostKey){.frame.parent = NO_FRAME});
    cost_map_insert(&builder.functions, (CostKey){.function.name = UINT32_MAX});
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (stacks[side] && (pairing || !before))
            add_side(&builder, profiles[side], side, stacks[side]);
        event_stacks_free(stacks[side]);
    }
    cost_map_clear(&builder.nodes);
    cost_map_clear(&builder.functions);
    if (before && !pairing)
        return NULL;
    g_autofree char *title = g_strconcat(*after->command ? after->command : "Flame graph",
                                         subtitle ? " [" : "", subtitle, "]", NULL);
    graph->title = keep_text(graph, title);
    graph->event = keep_text(graph, columns[SIDE_AFTER].name);
    graph->is_own_work = g_strcmp0(subtitle, PHASE_OF_SCRIPT) == 0;
    graph->has_two_sides = before != NULL;
    flame_graph_finish(graph);
    return g_steal_pointer(&graph);
}
