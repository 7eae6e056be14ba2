#include "base/short_name.h"
#include "render/flame/picture.h"

#include <inttypes.h>
#include <jansson.h>

/* Nothing in it may end the element or start an entity. */
static int write_escaped(const char *bytes, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++)
        if (bytes[i] == '<' || bytes[i] == '>' || bytes[i] == '&')
            fputs(bytes[i] == '<' ? "&lt;" : bytes[i] == '>' ? "&gt;" : "&amp;", stream);
        else
            fputc(bytes[i], stream);
    return 0;
}

/* Its costs are text, as they may be too large for the script's numbers. */
static void write_function(const Picture *picture, uint32_t index)
{
    const FlameFunction *function = flame_function(picture->graph, index);
    const char *name = flame_text(picture->graph, function->name);
    g_autofree char *scoped = bare_name(name, 1);
    g_autofree char *bare = bare_name(name, 0);
    g_autofree char *costs = g_strdup_printf(
        "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, function->total[FLAME_BEFORE],
        function->total[FLAME_AFTER], function->self[FLAME_BEFORE], function->self[FLAME_AFTER]);
    json_auto_t *row = json_pack("[ssss]", name, scoped, bare, costs);
    fprintf(picture->stream, "%s\"%" PRIu32 "\":", index > 0 ? ",\n" : "", index);
    json_dump_callback(row, write_escaped, picture->stream, JSON_COMPACT);
}

/* Marks the functions of those nodes, and returns whether no node was left out. */
static bool write_nodes(const Picture *picture, bool *is_listed)
{
    const FlameGraph *graph = picture->graph;
    bool is_whole = true;
    bool is_left_out = false;
    size_t depth = 0;
    fputs("\"nodes\":[", picture->stream);
    const char *separator = "";
    for (int32_t index = 0; (index = flame_graph_next(graph, index, is_left_out, &depth)) != 0;) {
        const FlameNode *node = flame_node(graph, index);
        is_left_out = picture->widths[index] <= picture->unsearched_width;
        is_whole &= !is_left_out;
        if (is_left_out)
            continue;
        is_listed[node->function] = true;
        fprintf(picture->stream, "%s%zu,%" PRIu32 ",%" PRId64 ",%" PRId64, separator, depth,
                node->function, node->total[FLAME_BEFORE], node->total[FLAME_AFTER]);
        separator = ",";
    }
    fputs("],\n", picture->stream);
    return is_whole;
}

void picture_write_data(const Picture *picture)
{
    const FlameGraph *graph = picture->graph;
    g_autofree bool *is_listed = g_new0(bool, graph->functions->len);
    fputs("<metadata id=\"data\">{", picture->stream);
    bool is_whole = write_nodes(picture, is_listed);
    for (size_t i = 0; i < picture->changed->len; i++)
        is_listed[g_array_index(picture->changed, uint32_t, i)] = true;
    const int64_t *whole = flame_node(graph, 0)->total;
    fprintf(picture->stream,
            "\"hasAllNodes\":%s,\"hasTwoSides\":%s,\"totals\":[%" PRId64 ",%" PRId64
            "],\"functions\":{",
            is_whole ? "true" : "false", graph->has_two_sides ? "true" : "false",
            whole[FLAME_BEFORE], whole[FLAME_AFTER]);
    for (uint32_t i = 0; i < graph->functions->len; i++) {
        const int64_t *total = flame_function(graph, i)->total;
        if (i == 0 || is_listed[i] ||
            (double)MAX(total[FLAME_BEFORE], total[FLAME_AFTER]) > picture->unsearched_width)
            write_function(picture, i);
    }
    fputs("}}</metadata>\n", picture->stream);
}
