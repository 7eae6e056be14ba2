/* One event's costs by stack of function names, for one profile or for two. */
#pragma once

#include "model/profile/cost_map.h"

typedef struct {
    int32_t parent; /* an earlier node; NO_FRAME only for the first, which stands for the whole */
    StringId name, place;
    bool is_own;                       /* the user's code */
    int64_t self[2], total[2];         /* before and after; with one profile, only the latter */
    int32_t first_child, next_sibling; /* in the order of their names; 0 for none */
} FlameNode;

typedef struct {
    GArray *nodes;
    StringPool *strings;
    const char *title, *event; /* in `strings` */
    bool has_two_sides, is_estimated;
} FlameGraph;

enum { FLAME_BEFORE, FLAME_AFTER };

FlameGraph *flame_graph_new(void);
void flame_graph_free(FlameGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlameGraph, flame_graph_free)

static inline FlameNode *flame_node(const FlameGraph *graph, int32_t index)
{
    return &g_array_index(graph->nodes, FlameNode, index);
}

/* Fills in the totals and links the nodes that have any. */
void flame_graph_finish(FlameGraph *graph);

/* The node after this one, with children first; 0 at the end. `*depth` follows along. */
int32_t flame_graph_next(const FlameGraph *graph, int32_t index, bool skips_children,
                         size_t *depth);
