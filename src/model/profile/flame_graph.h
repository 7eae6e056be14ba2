/* One event's costs by stack of functions, for one profile or for two. */
#pragma once

#include "model/profile/cost_map.h"

/* As in `top`, the same name in two files is two functions. Its costs are over all its stacks. */
typedef struct {
    StringId name, place;
    bool is_own;               /* the user's code */
    int64_t self[2], total[2]; /* before and after; with one profile, only the latter */
} FlameFunction;

typedef struct {
    int32_t parent; /* an earlier node; NO_FRAME only for the first, which stands for the whole */
    uint32_t function;
    int64_t self[2], total[2];
    int32_t first_child, next_sibling; /* in the order of their names; 0 for none */
    bool has_namesake;                 /* among its siblings */
} FlameNode;

typedef struct {
    GArray *nodes, *functions;
    StringPool *strings;
    const char *title, *event; /* in `strings` */
    bool has_two_sides, is_estimated;
    bool is_own_work; /* whose totals differ from the rows' by a little of the start-up */
} FlameGraph;

enum { FLAME_BEFORE, FLAME_AFTER };

FlameGraph *flame_graph_new(void);
void flame_graph_free(FlameGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlameGraph, flame_graph_free)

static inline FlameNode *flame_node(const FlameGraph *graph, int32_t index)
{
    return &g_array_index(graph->nodes, FlameNode, index);
}

static inline FlameFunction *flame_function(const FlameGraph *graph, uint32_t index)
{
    return &g_array_index(graph->functions, FlameFunction, index);
}

static inline FlameFunction *flame_function_of(const FlameGraph *graph, int32_t node)
{
    return flame_function(graph, flame_node(graph, node)->function);
}

static inline const char *flame_text(const FlameGraph *graph, StringId id)
{
    return string_pool_text(graph->strings, id);
}

/* Of a pair of costs, which are never below 0. */
static inline int64_t flame_change(const int64_t costs[2])
{
    return costs[FLAME_AFTER] - costs[FLAME_BEFORE];
}

/* Fills in the totals and links the nodes that have any. */
void flame_graph_finish(FlameGraph *graph);

/* The node after this one, with children first; 0 at the end. `*depth` follows along. */
int32_t flame_graph_next(const FlameGraph *graph, int32_t index, bool skips_children,
                         size_t *depth);
