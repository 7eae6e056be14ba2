#include "render/flame/flame.h"

#include "base/assets.h"
#include "base/number.h"
#include "base/short_name.h"
#include "base/text.h"
#include "render/flame/picture.h"

#include <inttypes.h>
#include <math.h>

enum { ROW_HEIGHT = 18, HEAD_HEIGHT = 56, FOOT_HEIGHT = 12 };

/* So that a browser opens it at once, only the widest frames are drawn, and searched. */
enum { MOST_FRAMES = 6000, MOST_SEARCHED = 200000, SEARCHED_PER_SMALL_FRAME = 2 };

/* A function is named if its change is at least that fraction of the largest. */
enum { MOST_CHANGED = 5, LEAST_CHANGE_DIVISOR = 50 };

/* In percent. The script gives a narrower frame its label when it is zoomed. */
#define NARROWEST_LABEL 1.0

static int compare_falling(const void *left, const void *right)
{
    return (*(const double *)left < *(const double *)right) -
           (*(const double *)left > *(const double *)right);
}

static void measure(Picture *picture, size_t most_frames, size_t most_searched)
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
    picture->undrawn_width = sorted[most_frames];
    picture->unsearched_width = count > most_searched ? sorted[most_searched] : 0;
}

static int64_t size_of_change(const FlameGraph *graph, uint32_t function)
{
    return ABS(flame_change(flame_function(graph, function)->self));
}

static int compare_changes(const void *left, const void *right, void *graph)
{
    int64_t a = size_of_change(graph, *(const uint32_t *)left);
    int64_t b = size_of_change(graph, *(const uint32_t *)right);
    return (a < b) - (a > b);
}

static GArray *find_changed(const FlameGraph *graph)
{
    GArray *changed = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; graph->has_two_sides && i < graph->functions->len; i++)
        if (size_of_change(graph, i) > 0)
            g_array_append_val(changed, i);
    g_array_sort_with_data(changed, compare_changes, (void *)graph);
    guint count = 0;
    while (count < MIN(changed->len, MOST_CHANGED) &&
           size_of_change(graph, g_array_index(changed, uint32_t, count)) >=
               size_of_change(graph, g_array_index(changed, uint32_t, 0)) / LEAST_CHANGE_DIVISOR)
        count++;
    return g_array_set_size(changed, count);
}

static bool is_named(const Picture *picture, uint32_t function)
{
    for (size_t i = 0; i < picture->changed->len; i++)
        if (g_array_index(picture->changed, uint32_t, i) == function)
            return true;
    return false;
}

/* A change is as strong as that of the whole function, over however many stacks it is spread. */
static void write_colour(const Picture *picture, uint32_t index, int64_t change)
{
    const FlameGraph *graph = picture->graph;
    const FlameFunction *function = flame_function(graph, index);
    if (!graph->has_two_sides) {
        unsigned hash = g_str_hash(flame_text(graph, function->name)) * 2654435761U >> 16;
        fprintf(picture->stream, function->is_own ? "hsl(%u,88%%,%u%%)" : "hsl(%u,26%%,%u%%)",
                (function->is_own ? 18 : 195) + hash % 28, 68 + hash / 28 % 12);
        return;
    }
    double strength =
        change == 0 || picture->changed->len == 0
            ? 0
            : sqrt((double)size_of_change(graph, index) /
                   (double)size_of_change(graph, g_array_index(picture->changed, uint32_t, 0)));
    fprintf(picture->stream, "hsl(%d,%.0f%%,%.0f%%)", change > 0 ? 4 : 214,
            fmin(400 * strength, 90), 88 - 26 * strength);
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

/* "gone" for a stack that ended, and "new" for a function that no stack had before. */
static void write_class(const Picture *picture, const FlameNode *node)
{
    const FlameFunction *function = flame_function(picture->graph, node->function);
    bool is_new = node->function != 0 && function->total[FLAME_BEFORE] == 0;
    bool is_changed = flame_change(node->self) != 0 && is_named(picture, node->function);
    g_autofree char *names = g_strconcat(node->total[FLAME_AFTER] == 0 ? "gone"
                                         : is_new                      ? "new"
                                                                       : "",
                                         is_changed ? " changed" : "", NULL);
    if (picture->graph->has_two_sides && *names)
        fprintf(picture->stream, " class=\"%s\"", g_strchug(names));
}

/* A frame is an svg element of its own, which clips its label. */
static void write_frame(const Picture *picture, int32_t index, double start, size_t depth)
{
    FILE *stream = picture->stream;
    const FlameGraph *graph = picture->graph;
    const FlameNode *node = flame_node(graph, index);
    const FlameFunction *function = flame_function(graph, node->function);
    double width = 100 * picture->widths[index] / picture->widths[0];
    fprintf(stream,
            "<svg x=\"%.9f%%\" y=\"%zu\" width=\"%.9f%%\" height=\"%d\" data-function=\"%" PRIu32
            "\" color=\"",
            100 * start / picture->widths[0], depth * ROW_HEIGHT, width, ROW_HEIGHT - 1,
            node->function);
    write_colour(picture, node->function, flame_change(node->self));
    fputc('"', stream);
    write_class(picture, node);
    fputs("><title>", stream);
    g_autofree char *name = short_name(flame_text(graph, function->name));
    text_write_markup(stream, name);
    fputc('\n', stream);
    text_write_markup(stream, flame_text(graph, function->place));
    write_counts(picture, "\ntotal ", node->total);
    write_counts(picture, "\nself ", node->self);
    fputs("</title><rect width=\"100%\" height=\"100%\" fill=\"currentColor\"/>", stream);
    if (width >= NARROWEST_LABEL) {
        g_autofree char *label = bare_name(flame_text(graph, function->name), 1);
        fputs("<text x=\"4\" y=\"13\">", stream);
        text_write_markup(stream, label);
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
        if (picture_draws(picture, index))
            write_frame(picture, index, *start, depth);
        start[1] = *start;
        *start += picture->widths[index];
    } while ((index = flame_graph_next(picture->graph, index, !picture_draws(picture, index),
                                       &depth)) != 0);
}

static void write_head(const Picture *picture)
{
    FILE *stream = picture->stream;
    const FlameGraph *graph = picture->graph;
    fputs("<text class=\"heading\" x=\"8\" y=\"22\">", stream);
    text_write_markup(stream, graph->title);
    fputs("</text>\n<text class=\"note\" x=\"8\" y=\"42\">", stream);
    text_write_markup(stream, graph->event);
    int64_t change = flame_change(flame_node(graph, 0)->total);
    if (graph->is_own_work && graph->has_two_sides)
        fprintf(stream, ": %s%s. Totals differ from the rows' in where start-up ends",
                change > 0 ? "+" : "", number_grouped(change).text);
    else
        write_counts(picture, ": ", flame_node(graph, 0)->total);
    fputs(graph->has_two_sides
              ? ". A function's own cost rose if it is red, and fell if it is blue. "
                "An outlined frame is new, and a dashed one is gone."
              : ". Orange is your own code.",
          stream);
    if (graph->is_estimated)
        fputs(" Stacks are estimated from the calls between functions.", stream);
    if (picture->undrawn_width > 0)
        fprintf(stream, " Frames of %s or less are not drawn.",
                number_grouped((int64_t)fmin(picture->undrawn_width, 9e18)).text);
    fputs("</text>\n", stream);
}

static void write_changed(const Picture *picture, size_t rank)
{
    FILE *stream = picture->stream;
    const FlameGraph *graph = picture->graph;
    uint32_t index = g_array_index(picture->changed, uint32_t, rank);
    const FlameFunction *function = flame_function(graph, index);
    fprintf(stream,
            "<text class=\"note\" x=\"8\" y=\"%zu\" data-function=\"%" PRIu32 "\"><tspan fill=\"",
            HEAD_HEIGHT + 6 + rank * ROW_HEIGHT, index);
    write_colour(picture, index, flame_change(function->self));
    fputs("\">■ </tspan>", stream);
    g_autofree char *name = bare_name(flame_text(graph, function->name), 1);
    text_write_markup(stream, name);
    fputs(function->place != 0 ? ", " : "", stream);
    text_write_markup(stream, flame_text(graph, function->place));
    write_counts(picture, ": self ", function->self);
    fputs("</text>\n", stream);
}

static size_t count_rows(const Picture *picture)
{
    size_t rows = 1;
    size_t depth = 0;
    for (int32_t index = 0;
         (index = flame_graph_next(picture->graph, index, !picture_draws(picture, index),
                                   &depth)) != 0;)
        if (picture_draws(picture, index))
            rows = MAX(rows, depth + 1);
    return rows;
}

static void write_svg(FILE *stream, const FlameGraph *graph, size_t most_frames,
                      size_t most_searched)
{
    g_autofree double *widths = g_new0(double, graph->nodes->len);
    g_autoptr(GArray) changed = find_changed(graph);
    Picture picture = {stream, graph, widths, 0, 0, changed};
    measure(&picture, most_frames, most_searched);
    size_t top = HEAD_HEIGHT + (size_t)changed->len * ROW_HEIGHT;
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"benchcli-flame\" width=\"100%%\" "
            "height=\"%zu\">\n<title>",
            top + count_rows(&picture) * ROW_HEIGHT + FOOT_HEIGHT);
    text_write_markup(stream, graph->title);
    fprintf(
        stream,
        "</title>\n<style>\n%s</style>\n<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n",
        asset_flame_css);
    fprintf(stream, "<g id=\"frames\" transform=\"translate(0 %zu)\">\n", top);
    write_frames(&picture);
    fputs("</g>\n<g id=\"head\">\n", stream);
    write_head(&picture);
    for (size_t rank = 0; rank < changed->len; rank++)
        write_changed(&picture, rank);
    fputs("</g>\n", stream);
    picture_write_data(&picture);
    fprintf(stream, "<script><![CDATA[\n%s]]></script>\n</svg>\n", asset_flame_js);
}

void flame_write_small_svg(FILE *stream, const FlameGraph *graph, size_t most_frames)
{
    write_svg(stream, graph, most_frames, SEARCHED_PER_SMALL_FRAME * most_frames);
}

void flame_write_svg(FILE *stream, const FlameGraph *graph)
{
    write_svg(stream, graph, MOST_FRAMES, MOST_SEARCHED);
}

bool flame_is_svg(Slice start)
{
    return slice_contains(start, "class=\"benchcli-flame\"");
}
