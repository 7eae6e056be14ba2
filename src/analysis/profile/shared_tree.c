#include "analysis/profile/shared_tree.h"

typedef struct {
    int32_t parent;
    uint32_t pair;
    SharedLine place;         /* of its call */
    double costs[SIDE_COUNT]; /* with its library calls */
    double calls[SIDE_COUNT];
    bool has_run[SIDE_COUNT]; /* it, or something that it calls */
    int32_t blamed;           /* the node whose call makes it run more or less often, or NO_FRAME */
    bool is_wholly_blamed;    /* as the line of that call was edited */
} Node;

struct SharedTree {
    GArray *nodes;
    int32_t *node_of[SIDE_COUNT]; /* by frame */
};

static Node *node_at(const SharedTree *tree, int32_t index)
{
    return &g_array_index(tree->nodes, Node, index);
}

static void add_frames(SharedTree *tree, const LineMap *map, Side side, const EventStacks *stacks,
                       CostMap *index)
{
    int32_t *node_of = tree->node_of[side] = g_new(int32_t, stacks->frames->len + 1);
    for (int32_t frame = 0; frame < (int32_t)stacks->frames->len; frame++) {
        FrameKey key = event_stacks_frame(stacks, frame);
        Node node = {NO_FRAME, pairing_pair_of(map->pairing, side, key.function),
                     .blamed = NO_FRAME};
        if (key.parent != NO_FRAME) {
            node.parent = node_of[key.parent];
            node.place = line_map_find(
                map, side,
                (LineKey){event_stacks_frame(stacks, key.parent).function, key.file, key.line, 0});
        }
        node_of[frame] = (int32_t)cost_map_insert(
            index,
            (CostKey){.frame = {node.parent, node.pair, node.place.is_gone, node.place.line}});
        if (node_of[frame] == (int32_t)tree->nodes->len)
            g_array_append_val(tree->nodes, node);
    }
}

static void add_samples(SharedTree *tree, Side side, const SideStacks *stacks)
{
    for (size_t i = 0; i < stacks->stacks->samples->len; i++) {
        const Sample *sample = &g_array_index(stacks->stacks->samples, Sample, i);
        int32_t index = tree->node_of[side][sample->frame];
        node_at(tree, index)->calls[side] += (double)sample->calls;
        node_at(tree, tree->node_of[side][own_line_of(stacks->own_lines, sample).frame])
            ->costs[side] += (double)sample->cost;
        for (; index != NO_FRAME && !node_at(tree, index)->has_run[side];
             index = node_at(tree, index)->parent)
            node_at(tree, index)->has_run[side] = true;
    }
}

/* An inlined call is not counted, and is taken to run as often as its caller. */
static void find_blamed(SharedTree *tree, const LineMap *map, int32_t index)
{
    Node *node = node_at(tree, index);
    if (node->parent == NO_FRAME)
        return;
    const Node *parent = node_at(tree, node->parent);
    bool is_counted = node->calls[SIDE_BEFORE] > 0 || node->calls[SIDE_AFTER] > 0;
    for (Side side = 0; side < SIDE_COUNT && !is_counted; side++)
        node->calls[side] = node->has_run[side] ? MAX(parent->calls[side], 1) : 0;
    if (map->is_edited[node->pair])
        return;
    node->is_wholly_blamed = map->is_edited[parent->pair] ? line_map_is_edited(map, node->place)
                                                          : parent->is_wholly_blamed;
    if (node->is_wholly_blamed || node->calls[SIDE_BEFORE] != node->calls[SIDE_AFTER])
        node->blamed = map->is_edited[parent->pair] ? index : parent->blamed;
}

SharedTree *shared_tree_new(const LineMap *map, const SideStacks sides[SIDE_COUNT])
{
    SharedTree *tree = g_new(SharedTree, 1);
    tree->nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_auto(CostMap) index;
    cost_map_init(&index, 1);
    for (Side side = 0; side < SIDE_COUNT; side++) {
        add_frames(tree, map, side, sides[side].stacks, &index);
        add_samples(tree, side, &sides[side]);
    }
    for (int32_t node = 0; node < (int32_t)tree->nodes->len; node++)
        find_blamed(tree, map, node);
    return tree;
}

void shared_tree_free(SharedTree *tree)
{
    if (!tree)
        return;
    g_array_unref(tree->nodes);
    g_free(tree->node_of[SIDE_BEFORE]);
    g_free(tree->node_of[SIDE_AFTER]);
    g_free(tree);
}

/* The side with more calls has the share that its further calls cost, at the other side's price. */
double shared_tree_blame(const SharedTree *tree, Side side, int32_t frame, CallSite *site)
{
    const Node *node = node_at(tree, tree->node_of[side][frame]);
    double cost = node->costs[side];
    double other_cost = node->costs[!side];
    if (node->blamed == NO_FRAME)
        return 0;
    const Node *callee = node_at(tree, node->blamed);
    *site = (CallSite){node_at(tree, callee->parent)->pair, callee->place, callee->pair};
    if (node->is_wholly_blamed)
        return 1;
    if (node->calls[side] <= node->calls[!side] || cost <= MAX(other_cost, 0))
        return 0;
    double expected =
        node->calls[!side] > 0 ? other_cost * node->calls[side] / node->calls[!side] : cost;
    return (MIN(expected, cost) - other_cost) / cost;
}
