#include "render/flame/flame.h"

#include "base/assets.h"
#include "base/number.h"
#include "base/regex.h"
#include "base/text.h"

#include <math.h>

enum { ROW_HEIGHT = 18, HEAD_HEIGHT = 96, FOOT_HEIGHT = 12 };

/* So that a browser opens it at once, only the widest frames are drawn. */
enum { MOST_FRAMES = 6000, LONGEST_NAME = 300 };

/* In percent. The script gives a narrower frame its label when it is zoomed. */
#define NARROWEST_LABEL 1.0

typedef struct {
    FILE *stream;
    const FlameGraph *graph;
    double *widths; /* by node: the larger side's self cost, and the widths of its children */
    double narrowest;
} Picture;

static int compare_falling(const void *left, const void *right)
{
    return (*(const double *)left < *(const double *)right) -
           (*(const double *)left > *(const double *)right);
}

static void measure(Picture *picture, size_t most_frames)
{
    size_t count = picture->graph->nodes->len;
    for (int32_t index = (int32_t)count; --index > 0;) {
        const FlameNode *node = flame_node(picture->graph, index);
        picture->widths[index] += (double)MAX(node->self[FLAME_BEFORE], node->self[FLAME_AFTER]);
        picture->widths[node->parent] += picture->widths[index];
    }
    picture->widths[0] = MAX(picture->widths[0], 1);
    if (count <= most_frames)
        return;
    g_autofree double *sorted = g_memdup2(picture->widths, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_falling);
    picture->narrowest = sorted[most_frames];
}

static bool is_drawn(const Picture *picture, int32_t index)
{
    return index == 0 || picture->widths[index] > picture->narrowest;
}

/* A change is as strong as its share of the frame, so that the path to its cause deepens. */
static void write_colour(const Picture *picture, int32_t index)
{
    const FlameNode *node = flame_node(picture->graph, index);
    if (!picture->graph->has_two_sides) {
        unsigned hash =
            g_str_hash(string_pool_text(picture->graph->strings, node->name)) * 2654435761U >> 16;
        fprintf(picture->stream, node->is_own ? "hsl(%u,88%%,%u%%)" : "hsl(%u,26%%,%u%%)",
                (node->is_own ? 18 : 195) + hash % 28, 68 + hash / 28 % 12);
        return;
    }
    double change = (double)node->total[FLAME_AFTER] - (double)node->total[FLAME_BEFORE];
    double strength = sqrt(fabs(change) / picture->widths[index]);
    fprintf(picture->stream, "hsl(%d,%.0f%%,%.0f%%)", change > 0 ? 4 : 214,
            fmin(400 * strength, 90), 90 - 26 * strength);
}

static void write_counts(const Picture *picture, const char *what, const int64_t counts[2])
{
    FILE *stream = picture->stream;
    int64_t whole = flame_node(picture->graph, 0)->total[FLAME_AFTER];
    if (!picture->graph->has_two_sides) {
        fprintf(stream, "%s%s (%.2f%%)", what, number_grouped(counts[FLAME_AFTER]).text,
                number_share(counts[FLAME_AFTER], MAX(whole, 1)));
        return;
    }
    int64_t change = counts[FLAME_AFTER] - counts[FLAME_BEFORE];
    fprintf(stream, "%s%s → %s (%s%s", what, number_grouped(counts[FLAME_BEFORE]).text,
            number_grouped(counts[FLAME_AFTER]).text, change > 0 ? "+" : "",
            number_grouped(change).text);
    if (counts[FLAME_BEFORE] > 0 && counts[FLAME_AFTER] > 0 && change != 0)
        fprintf(stream, ", %+.2f%%",
                number_percent_change(counts[FLAME_BEFORE], counts[FLAME_AFTER]));
    fputs(change == 0                 ? ")"
          : counts[FLAME_AFTER] == 0  ? ", gone)"
          : counts[FLAME_BEFORE] == 0 ? ", new)"
                                      : ")",
          stream);
}

/* A label has little room, and PHP's namespaces would fill it. */
static const char *without_namespace(const char *name)
{
    static FixedRegex namespace = {.pattern = "^(?:[A-Za-z_]\\w*\\\\(?!x\\d))+"};
    RegexMatch match;
    return regex_matches(&namespace, slice_of(name), &match) ? name + match.groups[0].length : name;
}

/* A frame is an svg element of its own, which clips its label. */
static void write_frame(const Picture *picture, int32_t index, double start, size_t depth)
{
    FILE *stream = picture->stream;
    const FlameGraph *graph = picture->graph;
    const FlameNode *node = flame_node(graph, index);
    double width = 100 * picture->widths[index] / picture->widths[0];
    g_autofree char *name =
        text_shorten(string_pool_text(graph->strings, node->name), LONGEST_NAME);
    fprintf(stream, "<svg x=\"%.9f%%\" y=\"%zu\" width=\"%.9f%%\" height=\"%d\"%s><title>",
            100 * start / picture->widths[0], HEAD_HEIGHT + depth * ROW_HEIGHT, width,
            ROW_HEIGHT - 1, node->total[FLAME_AFTER] == 0 ? " class=\"gone\"" : "");
    text_write_markup(stream, name);
    fputc('\n', stream);
    text_write_markup(stream, string_pool_text(graph->strings, node->place));
    write_counts(picture, "\ntotal ", node->total);
    write_counts(picture, "\nself ", node->self);
    fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"", stream);
    write_colour(picture, index);
    fputs("\"/>", stream);
    if (width >= NARROWEST_LABEL) {
        fputs("<text x=\"4\" y=\"13\">", stream);
        text_write_markup(stream, without_namespace(name));
        fputs("</text>", stream);
    }
    fputs("</svg>\n", stream);
}

static void write_frames(const Picture *picture)
{
    g_autoptr(GArray) starts =
        g_array_new(FALSE, TRUE, sizeof(double)); /* of the next frame, by depth */
    size_t depth = 0;
    int32_t index = 0;
    do {
        g_array_set_size(starts, (guint)depth + 2);
        double *start = &g_array_index(starts, double, depth);
        if (is_drawn(picture, index))
            write_frame(picture, index, *start, depth);
        start[1] = *start;
        *start += picture->widths[index];
    } while ((index = flame_graph_next(picture->graph, index, !is_drawn(picture, index), &depth)) !=
             0);
}

static void write_head(const Picture *picture)
{
    FILE *stream = picture->stream;
    const FlameGraph *graph = picture->graph;
    fputs("<text class=\"heading\" x=\"8\" y=\"22\">", stream);
    text_write_markup(stream, graph->title);
    fputs("</text>\n<text class=\"note\" x=\"8\" y=\"42\">", stream);
    text_write_markup(stream, graph->event);
    write_counts(picture, ": ", flame_node(graph, 0)->total);
    fputs(graph->has_two_sides ? ". Red rose, blue fell, and a dashed frame is gone."
                               : ". Orange is your own code.",
          stream);
    if (graph->is_estimated)
        fputs(" Stacks are estimated from the calls between functions.", stream);
    if (picture->narrowest > 0)
        fprintf(stream, " Frames of %s or less are not drawn.",
                number_grouped((int64_t)fmin(picture->narrowest, 9e18)).text);
    fputs("</text>\n", stream);
}

static size_t count_rows(const Picture *picture)
{
    size_t rows = 1;
    size_t depth = 0;
    for (int32_t index = 0;
         (index = flame_graph_next(picture->graph, index, !is_drawn(picture, index), &depth)) != 0;)
        if (is_drawn(picture, index))
            rows = MAX(rows, depth + 1);
    return rows;
}

void flame_write_small_svg(FILE *stream, const FlameGraph *graph, size_t most_frames)
{
    g_autofree double *widths = g_new0(double, graph->nodes->len);
    Picture picture = {stream, graph, widths, 0};
    measure(&picture, most_frames);
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"benchcli-flame\" width=\"100%%\" "
            "height=\"%zu\">\n<title>",
            HEAD_HEIGHT + count_rows(&picture) * ROW_HEIGHT + FOOT_HEIGHT);
    text_write_markup(stream, graph->title);
    fprintf(
        stream,
        "</title>\n<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
        asset_flame_css);
    write_head(&picture);
    fputs("<g id=\"frames\">\n", stream);
    write_frames(&picture);
    fprintf(stream, "</g>\n<script><![CDATA[\n%s]]></script>\n</svg>\n", asset_flame_js);
}

void flame_write_svg(FILE *stream, const FlameGraph *graph)
{
    flame_write_small_svg(stream, graph, MOST_FRAMES);
}

bool flame_is_svg(Slice start)
{
    return slice_contains(start, "class=\"benchcli-flame\"");
}
