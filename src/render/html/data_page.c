#include "render/html/data_page.h"

#include "base/assets.h"
#include "base/short_name.h"
#include "base/text.h"
#include "render/html/document.h"

#include <inttypes.h>

enum { MOST_STRUCTS = 8, MOST_LINES = 16, MOST_CURVES = 4, LEAST_PERCENT = 1, SHADES = 5 };

/* Of the chart, in its own units. */
enum { WIDTH = 400, HEIGHT = 220, LEFT = 34, RIGHT = 22, TOP = 10, BOTTOM = 24 };

typedef struct {
    const DataSummary *summary;
    const Report *report;
} Source;

static void write_text(FILE *stream, const char *start, const char *text, const char *end)
{
    g_autofree char *printable = text_printable(slice_of(text));
    fputs(start, stream);
    text_write_markup(stream, printable);
    fputs(end, stream);
}

static void write_notes(FILE *stream, const Report *report)
{
    for (size_t i = 0; i < report->view->len; i++) {
        const Table *note = report->view->pdata[i];
        if (note->columns->len > 0)
            continue;
        g_auto(GStrv) parts = g_strsplit(note->name, "`", -1);
        fputs("<p class=advice>", stream);
        for (size_t part = 0; parts[part]; part++)
            write_text(stream, part % 2 ? "<code>" : "", parts[part], part % 2 ? "</code>" : "");
        fputs("</p>\n", stream);
    }
}

static void write_table(FILE *stream, const Table *table, const char *label)
{
    write_text(stream, "<div class=wide tabindex=0 role=region aria-label=\"", label,
               "\"><table>\n<tr>");
    for (size_t column = 0; column < table->columns->len; column++)
        write_text(stream, column_is_text(table_column(table, column)) ? "<th class=text>" : "<th>",
                   table_column(table, column)->name, "");
    for (size_t row = 0; row < table_row_count(table); row++) {
        fputs("\n<tr>", stream);
        for (size_t column = 0; column < table->columns->len; column++) {
            g_autofree char *text =
                cell_display(table_column(table, column)->type, table_cell(table, row, column));
            write_text(stream,
                       column_is_text(table_column(table, column)) ? "<td class=text>" : "<td>",
                       text, "");
        }
    }
    fputs("\n</table></div>\n", stream);
}

/* Of all objects with this type. `field` may be NULL, for all. */
static int64_t count_misses(const DataSummary *summary, int64_t type, const char *field)
{
    int64_t misses = 0;
    for (size_t i = 0; i < summary->rows->len; i++) {
        const DataRow *row = &g_array_index(summary->rows, DataRow, i);
        if (row->object->type == type && (!field || row->field == field))
            misses += data_count_misses(row->counts);
    }
    return misses;
}

/* The part of a field that lies in one line. */
static void write_field(FILE *stream, const DataType *type, const DataField *field, int64_t line,
                        int64_t misses, int64_t most)
{
    int64_t start = MAX(field->offset - line * DATA_LINE_SIZE, 0);
    int64_t end = MIN(field->offset + field->size - line * DATA_LINE_SIZE, DATA_LINE_SIZE);
    if (start >= end)
        return;
    const char *name = field->name + MIN(strlen(type->name) + 1, strlen(field->name));
    g_autofree char *label =
        g_strdup_printf("%s: %s misses; %s bytes at %s", name, number_grouped(misses).text,
                        number_grouped(field->size).text, number_grouped(field->offset).text);
    int shade = number_share(misses, most) >= LEAST_PERCENT
                    ? 1 + (int)(number_share(misses, most) * (SHADES - 2) / 100)
                    : 0;
    fprintf(stream,
            "<span class=\"field shade%d\" tabindex=0 style=\"grid-column:%" PRId64 "/%" PRId64
            "\"",
            shade, start + 1, end + 1);
    write_text(stream, " aria-label=\"", label, "\">");
    write_text(stream, "<b>", name, "</b></span>");
}

static void write_struct(FILE *stream, const DataSummary *summary, int64_t number,
                         const GPtrArray *fields)
{
    const DataType *type = data_type(summary->profile->data, number);
    g_autofree int64_t *misses = g_new(int64_t, fields->len);
    int64_t most = 0;
    for (size_t i = 0; i < fields->len; i++) {
        misses[i] = count_misses(summary, number, ((const DataField *)fields->pdata[i])->name);
        most = MAX(most, misses[i]);
    }
    g_autofree char *name = short_name(type->name);
    write_text(stream, "<figure><figcaption><code>", name, "</code>");
    fprintf(stream, " <span class=faint>%s bytes, %s D1 misses</span></figcaption>\n",
            number_grouped(type->size).text,
            number_grouped(count_misses(summary, number, NULL)).text);
    /* Only a line in which a field starts is drawn. */
    int64_t next = 0;
    for (size_t first = 0, drawn = 0; first < fields->len && drawn < MOST_LINES; first++) {
        int64_t line = ((const DataField *)fields->pdata[first])->offset / DATA_LINE_SIZE;
        if (line < next ||
            (type->size > (int64_t)MOST_LINES * DATA_LINE_SIZE && misses[first] == 0))
            continue;
        for (line = line == next + 1 ? next : line, next = line;
             next <= ((const DataField *)fields->pdata[first])->offset / DATA_LINE_SIZE;
             next++, drawn++) {
            fprintf(stream,
                    "<div class=cache-line><span class=offset>%" PRId64 "</span><div class=bytes>",
                    next * DATA_LINE_SIZE);
            for (size_t i = 0; i < fields->len; i++)
                write_field(stream, type, fields->pdata[i], next, misses[i], most);
            fputs("</div></div>\n", stream);
        }
    }
    fputs("</figure>\n", stream);
}

static void write_structs(FILE *stream, const DataSummary *summary)
{
    const GArray *all_fields = summary->profile->data->tables[DATA_FIELDS];
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < summary->objects->len && g_hash_table_size(drawn) < MOST_STRUCTS; i++) {
        const DataRow *sum = &g_array_index(summary->objects, DataTotal, i).sum;
        if (!(number_share(data_count_misses(sum->counts),
                           data_count_misses(summary->all.sum.counts)) >= LEAST_PERCENT))
            continue;
        g_autoptr(GPtrArray) fields = g_ptr_array_new();
        for (size_t field = 0; sum->object->type != 0 && field < all_fields->len; field++)
            if (g_array_index(all_fields, DataField, field).type == sum->object->type)
                g_ptr_array_add(fields, &g_array_index(all_fields, DataField, field));
        if (fields->len == 0 || !g_hash_table_add(drawn, GSIZE_TO_POINTER(sum->object->type)))
            continue;
        if (g_hash_table_size(drawn) == 1)
            fputs("<h2>Structs over their cache lines</h2>\n<p class=faint>Each bar is a line of "
                  "64 bytes, if the struct starts one. "
                  "A stronger shade is more misses. Point to a field or tab to it for its "
                  "numbers.</p>\n",
                  stream);
        write_struct(stream, summary, sum->object->type, fields);
    }
}

static int place_size(size_t size)
{
    return LEFT + (int)size * (WIDTH - LEFT - RIGHT) / (CACHE_SIZE_COUNT - 1);
}

static int place_share(double percent)
{
    return HEIGHT - BOTTOM -
           (percent > 0 ? (int)(MIN(percent, 100) * (HEIGHT - BOTTOM - TOP) / 100) : 0);
}

static void write_curves(FILE *stream, const DataSummary *summary)
{
    enum { LABELS = 4 };
    size_t count = MIN(summary->objects->len, MOST_CURVES);
    fprintf(stream,
            "<svg class=curves viewBox=\"0 0 %d %d\" role=img aria-label=\"Misses by cache size; "
            "the table below has the numbers\">\n",
            WIDTH, HEIGHT);
    for (int i = 0; i <= LABELS; i++) {
        size_t size = (size_t)i * (CACHE_SIZE_COUNT - 1) / LABELS;
        int y = place_share(100.0 * i / LABELS);
        fprintf(stream,
                "<path class=rule d=\"M%d %dH%dM%d %dV%d\"/><text x=%d y=%d "
                "text-anchor=end>%d%%</text><text x=%d y=%d text-anchor=middle>%s</text>\n",
                LEFT, y, WIDTH - RIGHT, place_size(size), TOP, HEIGHT - BOTTOM, LEFT - 4, y + 3,
                100 * i / LABELS, place_size(size), HEIGHT - 8, data_name_size(size).text);
    }
    for (size_t curve = 0; curve <= count; curve++) {
        const DataTotal *total =
            curve > 0 ? &g_array_index(summary->objects, DataTotal, curve - 1) : &summary->all;
        fprintf(stream, "<polyline class=curve%zu points=\"", curve);
        for (size_t size = 0; size < CACHE_SIZE_COUNT; size++)
            fprintf(stream, "%d,%d ", place_size(size),
                    place_share(number_share(total->misses[size], summary->all.misses[0])));
        fputs("\"/>\n", stream);
    }
    fputs("</svg>\n<p class=legend>", stream);
    for (size_t curve = 0; curve <= count; curve++) {
        g_autofree char *title =
            curve > 0
                ? data_title(g_array_index(summary->objects, DataTotal, curve - 1).sum.object, "")
                : g_strdup("all data");
        fprintf(stream,
                "<span><svg viewBox=\"0 0 24 4\" aria-hidden=true><path class=curve%zu d=\"M0 "
                "2H24\"/></svg>",
                curve);
        write_text(stream, "", title, "</span> ");
    }
    fprintf(stream, "</p>\n<p class=faint>100%% is the %s misses of the smallest.</p>\n",
            number_grouped(summary->all.misses[0]).text);
}

static void write_body(FILE *stream, const void *data)
{
    const Source *source = data;
    const Table *sizes = source->report->view->pdata[1];
    write_text(stream, "<header><h1>" DATA_PAGE_TITLE "</h1>\n<p><code>",
               source->summary->profile->command, "</code></p></header>\n<main>\n");
    write_notes(stream, source->report);
    write_structs(stream, source->summary);
    fputs("<h2>Data</h2>\n", stream);
    write_table(stream, source->report->view->pdata[0], "Misses by data");
    write_text(stream, "<h2>", sizes->name, "</h2>\n");
    write_curves(stream, source->summary);
    write_table(stream, sizes, sizes->name);
    fputs("</main>\n", stream);
}

void render_data_page(FILE *stream, const DataSummary *summary, const Report *report)
{
    document_write(stream, DATA_PAGE_TITLE, asset_data_css, write_body, &(Source){summary, report});
}
