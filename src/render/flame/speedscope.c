#include "render/flame/flame.h"

#include <inttypes.h>
#include <jansson.h>

static void write_string(FILE *stream, const char *key, const char *text)
{
    json_auto_t *value = json_string(text);
    fprintf(stream, "\"%s\":", key);
    json_dumpf(value, stream, JSON_ENCODE_ANY);
}

/* What speedscope calls a frame is a function. */
static void write_frames(FILE *stream, const FlameGraph *graph)
{
    fputs("\"shared\":{\"frames\":[", stream);
    for (uint32_t i = 0; i < graph->functions->len; i++) {
        fputs(i > 0 ? ",{" : "{", stream);
        write_string(stream, "name", flame_text(graph, flame_function(graph, i)->name));
        fputc(',', stream);
        write_string(stream, "file", flame_text(graph, flame_function(graph, i)->place));
        fputc('}', stream);
    }
    fputs("]}", stream);
}

static void write_samples(FILE *stream, const FlameGraph *graph, size_t side)
{
    g_autoptr(GString) stack = g_string_new("");
    g_autoptr(GString) weights = g_string_new("");
    g_autoptr(GArray) lengths = g_array_new(FALSE, TRUE, sizeof(size_t)); /* of `stack`, by depth */
    size_t depth = 0;
    fputs("\"samples\":[", stream);
    for (int32_t index = 0; (index = flame_graph_next(graph, index, false, &depth)) != 0;) {
        const FlameNode *node = flame_node(graph, index);
        g_array_set_size(lengths, (guint)depth + 1);
        g_string_truncate(stack, g_array_index(lengths, size_t, depth - 1));
        g_string_append_printf(stack, "%s%" PRIu32, depth > 1 ? "," : "", node->function);
        g_array_index(lengths, size_t, depth) = stack->len;
        if (node->self[side] == 0)
            continue;
        fprintf(stream, "%s[%s]", weights->len > 0 ? ",\n" : "", stack->str);
        g_string_append_printf(weights, "%s%" PRId64, weights->len > 0 ? "," : "",
                               node->self[side]);
    }
    fprintf(stream, "],\n\"weights\":[%s]", weights->str);
}

void flame_write_speedscope(FILE *stream, const FlameGraph *graph)
{
    fputs("{\"$schema\":\"https://www.speedscope.app/"
          "file-format-schema.json\",\"exporter\":\"benchcli\",",
          stream);
    write_string(stream, "name", graph->title);
    fputs(",\n", stream);
    write_frames(stream, graph);
    fputs(",\n\"profiles\":[", stream);
    for (size_t side = graph->has_two_sides ? FLAME_BEFORE : FLAME_AFTER; side <= FLAME_AFTER;
         side++) {
        g_autofree char *name = g_strconcat(graph->event,
                                            !graph->has_two_sides  ? ""
                                            : side == FLAME_BEFORE ? " before"
                                                                   : " after",
                                            graph->is_estimated ? " (estimated stacks)" : "", NULL);
        fputs("{\"type\":\"sampled\",\"unit\":\"none\",", stream);
        write_string(stream, "name", name);
        fprintf(stream, ",\"startValue\":0,\"endValue\":%" PRId64 ",\n",
                flame_node(graph, 0)->total[side]);
        write_samples(stream, graph, side);
        fputs(side == FLAME_BEFORE ? "},\n" : "}", stream);
    }
    fputs("]}\n", stream);
}
