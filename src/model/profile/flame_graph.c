#include "model/profile/flame_graph.h"

#include "base/number.h"

FlameGraph *flame_graph_new(void)
{
    FlameGraph *graph = g_new(FlameGraph, 1);
    *graph =
        (FlameGraph){g_array_new(FALSE, FALSE, sizeof(FlameNode)), .strings = string_pool_new()};
    FlameNode whole = {NO_FRAME, .name = string_pool_add(graph->strings, slice_of("all"))};
    g_array_append_val(graph->nodes, whole);
    return graph;
}

void flame_graph_free(FlameGraph *graph)
{
    if (!graph)
        return;
    g_array_unref(graph->nodes);
    string_pool_free(graph->strings);
    g_free(graph);
}

static int compare_siblings(const void *left, const void *right, void *context)
{
    const FlameGraph *graph = context;
    const FlameNode *a = flame_node(graph, *(const int32_t *)left);
    const FlameNode *b = flame_node(graph, *(const int32_t *)right);
    if (a->parent != b->parent)
        return a->parent < b->parent ? -1 : 1;
    return strcmp(string_pool_text(graph->strings, b->name),
                  string_pool_text(graph->strings, a->name));
}

void flame_graph_finish(FlameGraph *graph)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (int32_t index = (int32_t)graph->nodes->len; --index > 0;) {
        FlameNode *node = flame_node(graph, index);
        for (size_t side = FLAME_BEFORE; side <= FLAME_AFTER; side++) {
            node->self[side] = MAX(node->self[side], 0);
            node->total[side] = number_add_saturating(node->total[side], node->self[side]);
            int64_t *above = &flame_node(graph, node->parent)->total[side];
            *above = number_add_saturating(*above, node->total[side]);
        }
        if (node->total[FLAME_BEFORE] > 0 || node->total[FLAME_AFTER] > 0)
            g_array_append_val(order, index);
    }
    g_array_sort_with_data(order, compare_siblings, graph);
    for (size_t i = 0; i < order->len; i++) {
        FlameNode *node = flame_node(graph, g_array_index(order, int32_t, i));
        node->next_sibling = flame_node(graph, node->parent)->first_child;
        flame_node(graph, node->parent)->first_child = g_array_index(order, int32_t, i);
    }
}

int32_t flame_graph_next(const FlameGraph *graph, int32_t index, bool skips_children, size_t *depth)
{
    if (!skips_children && flame_node(graph, index)->first_child != 0) {
        ++*depth;
        return flame_node(graph, index)->first_child;
    }
    for (; index != 0 && flame_node(graph, index)->next_sibling == 0; --*depth)
        index = flame_node(graph, index)->parent;
    return flame_node(graph, index)->next_sibling;
}
