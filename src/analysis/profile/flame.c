#include "analysis/profile/flame.h"

#include "analysis/profile/estimate_stacks.h"
#include "analysis/profile/grouping.h"
#include "analysis/profile/match_functions.h"
#include "base/text.h"
#include "model/profile/own_code.h"
#include "model/profile/stacks.h"

typedef struct {
    FlameGraph *graph;
    CostMap index;          /* by parent and name; in step with the graph's nodes */
    const Pairing *pairing; /* NULL for one profile */
} Builder;

static StringId add_text(FlameGraph *graph, Slice text)
{
    g_autofree char *printable = text_printable(text);
    return string_pool_add(graph->strings, slice_of(printable));
}

/* Code with no symbols has other addresses in another build, so there it is named by its object. */
static FlameNode name_function(const Builder *builder, const Profile *profile, Side side,
                               uint32_t function)
{
    FunctionKey key = profile_function(profile, function);
    const char *place =
        function_place(profile_text(profile, key.file), profile_text(profile, key.object));
    const char *name =
        builder->pairing
            ? pairing_pair(builder->pairing, pairing_pair_of(builder->pairing, side, function))
                  ->name
            : name_or_unknown(profile_text(profile, key.name));
    g_autofree char *unknown =
        strcmp(name, "???") == 0 && *place ? g_strdup_printf("??? (%s)", place) : NULL;
    FlameNode node = {
        .name = add_text(builder->graph,
                         function_base_name(profile, slice_of(unknown ? unknown : name)))};
    node.place = add_text(builder->graph, slice_of(place));
    return node;
}

static void add_side(Builder *builder, const Profile *profile, Side side, const EventStacks *stacks)
{
    g_autofree bool *is_own = own_code_find(profile);
    g_autofree FlameNode *named = g_new0(FlameNode, cost_map_count(&profile->functions) + 1);
    g_autofree int32_t *node_of = g_new(int32_t, stacks->frames->len + 1);
    for (int32_t frame = 0; frame < (int32_t)stacks->frames->len; frame++) {
        FrameKey key = event_stacks_frame(stacks, frame);
        if (named[key.function].name == 0)
            named[key.function] = name_function(builder, profile, side, key.function);
        FlameNode node = named[key.function];
        node.parent = key.parent != NO_FRAME ? node_of[key.parent] : 0;
        node.is_own = is_own[key.function];
        node_of[frame] = (int32_t)cost_map_insert(
            &builder->index, (CostKey){.frame = {node.parent, node.name, 0, 0}});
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
FlameGraph *flame_build(Profile *before, Profile *after, const char *event, const char *phase,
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
    Builder builder = {graph, .pairing = pairing};
    cost_map_init(&builder.index, 1);
    cost_map_insert(&builder.index, (CostKey){.frame.parent = NO_FRAME});
    for (Side side = 0; side < SIDE_COUNT; side++) {
        if (stacks[side] && (pairing || !before))
            add_side(&builder, profiles[side], side, stacks[side]);
        event_stacks_free(stacks[side]);
    }
    cost_map_clear(&builder.index);
    if (before && !pairing)
        return NULL;
    g_autofree char *title = g_strconcat(*after->command ? after->command : "Flame graph",
                                         phase ? ", phase " : "", phase, NULL);
    graph->title = keep_text(graph, title);
    graph->event = keep_text(graph, columns[SIDE_AFTER].name);
    graph->has_two_sides = before != NULL;
    flame_graph_finish(graph);
    return g_steal_pointer(&graph);
}
