#include "model/profile/flame_graph.h"

#include "base/number.h"

FlameGraph *flame_graph_new(void)
{
    FlameGraph *graph = g_new(FlameGraph, 1);
    *graph = (FlameGraph){g_array_new(FALSE, FALSE, sizeof(FlameNode)),
                          g_array_new(FALSE, FALSE, sizeof(FlameFunction)),
                          .strings = string_pool_new()};
    FlameFunction all = {.name = string_pool_add(graph->strings, slice_of("all"))};
    FlameNode whole = {.parent = NO_FRAME};
    g_array_append_val(graph->functions, all);
    g_array_append_val(graph->nodes, whole);
    return graph;
}

void flame_graph_free(FlameGraph *graph)
{
    if (!graph)
        return;
    g_array_unref(graph->nodes);
    g_array_unref(graph->functions);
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
    return strcmp(flame_text(graph, flame_function(graph, b->function)->name),
                  flame_text(graph, flame_function(graph, a->function)->name));
}

/* A call within a call of the same function is already in that one's total. */
static void sum_functions(FlameGraph *graph)
{
    g_autofree size_t *open_calls = g_new0(size_t, graph->functions->len);
    size_t depth = 0;
    int32_t last = 0;
    for (int32_t index = 0; (index = flame_graph_next(graph, index, false, &depth)) != 0;
         last = index) {
        const FlameNode *node = flame_node(graph, index);
        for (; last != node->parent; last = flame_node(graph, last)->parent)
            open_calls[flame_node(graph, last)->function]--;
        FlameFunction *function = flame_function(graph, node->function);
        bool is_outermost = open_calls[node->function]++ == 0;
        for (size_t side = FLAME_BEFORE; side <= FLAME_AFTER; side++) {
            function->self[side] = number_add_saturating(function->self[side], node->self[side]);
            function->total[side] =
                number_add_saturating(function->total[side], is_outermost ? node->total[side] : 0);
        }
    }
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
        if (node->next_sibling != 0 && flame_function_of(graph, node->next_sibling)->name ==
                                           flame_function(graph, node->function)->name)
            node->has_namesake = flame_node(graph, node->next_sibling)->has_namesake = true;
    }
    sum_functions(graph);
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
