#include "render/flame/flame.h"

#include <inttypes.h>

void flame_write_folded(FILE *stream, const FlameGraph *graph)
{
    g_autoptr(GString) stack = g_string_new("");
    g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(size_t)); /* of `stack`, by depth */
    size_t depth = 0;
    for (int32_t index = 0; (index = flame_graph_next(graph, index, false, &depth)) != 0;) {
        const FlameNode *node = flame_node(graph, index);
        g_array_set_size(lengths, (guint)depth + 1);
        g_string_truncate(stack, g_array_index(lengths, size_t, depth - 1));
        if (depth > 1)
            g_string_append_c(stack, ';');
        size_t start = stack->len;
        const FlameFunction *function = flame_function(graph, node->function);
        g_string_append(stack, flame_text(graph, function->name));
        if (node->has_namesake)
            g_string_append_printf(stack, " (%s)", flame_text(graph, function->place));
        g_strdelimit(stack->str + start, ";", ':');
        g_array_index(lengths, size_t, depth) = stack->len;
        if (graph->has_two_sides && (node->self[FLAME_BEFORE] > 0 || node->self[FLAME_AFTER] > 0))
            fprintf(stream, "%s %" PRId64 " %" PRId64 "\n", stack->str, node->self[FLAME_BEFORE],
                    node->self[FLAME_AFTER]);
        else if (node->self[FLAME_AFTER] > 0)
            fprintf(stream, "%s %" PRId64 "\n", stack->str, node->self[FLAME_AFTER]);
    }
}
