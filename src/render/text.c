#include "render/render.h"

#include "base/text.h"

enum { GAP = 2, NARROWEST_TEXT = 20, READABLE_TEXT = 40 };

typedef struct {
    const Table *table;
    size_t *widths; /* 0 for a column that is left out */
    RenderStyle style;
} Layout;

static char *display(const Table *table, size_t row, size_t column)
{
    return cell_display(table_column(table, column)->type, table_cell(table, row, column));
}

/* A column with nothing in it has no width. */
static size_t natural_width(const Table *table, size_t column)
{
    size_t width = 0;
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_autofree char *text = display(table, row, column);
        size_t cell_width = text_width(text);
        width = MAX(width, cell_width);
    }
    g_autofree char *name = text_printable(slice_of(table_column(table, column)->name));
    return width > 0 ? MAX(width, text_width(name)) : 0;
}

/* With `squeezed`, as if all text were cut as far as it may be to keep an optional column. */
static size_t total_width(const Layout *layout, bool squeezed)
{
    size_t total = 0;
    for (size_t i = 0; i < layout->table->columns->len; i++) {
        size_t width = layout->widths[i];
        if (squeezed && column_is_text(table_column(layout->table, i)))
            width =
                MIN(width, i + 1 < layout->table->columns->len ? NARROWEST_TEXT : READABLE_TEXT);
        total += width > 0 ? width + GAP : 0;
    }
    return total > 0 ? total - GAP : 0;
}

static bool narrow_widest_text(Layout *layout, size_t excess)
{
    size_t *widest = NULL;
    for (size_t i = 0; i < layout->table->columns->len; i++)
        if (column_is_text(table_column(layout->table, i)) &&
            layout->widths[i] > (widest ? *widest : NARROWEST_TEXT))
            widest = &layout->widths[i];
    if (widest)
        *widest -= MAX(1, MIN(excess, *widest - NARROWEST_TEXT) / 2);
    return widest != NULL;
}

static void fit(Layout *layout)
{
    size_t limit = layout->style.width;
    for (size_t i = layout->table->columns->len; i-- > 0 && total_width(layout, true) > limit;)
        if (table_column(layout->table, i)->optional)
            layout->widths[i] = 0;
    /* One side of a change says nothing without the other. */
    for (size_t i = 1; i < layout->table->columns->len; i++)
        if (layout->widths[i] == 0 && table_column(layout->table, i - 1)->optional &&
            strcmp(table_column(layout->table, i)->name, "after") == 0)
            layout->widths[i - 1] = 0;
    while (total_width(layout, false) > limit &&
           narrow_widest_text(layout, total_width(layout, false) - limit))
        ;
}

static void append_cell(GString *line, const Layout *layout, size_t column, const char *text)
{
    size_t width = layout->widths[column];
    if (width == 0)
        return;
    g_autofree char *fitted = text_shorten(text, width);
    int padding = (int)(width - text_width(fitted));
    if (column_is_text(table_column(layout->table, column)))
        g_string_append_printf(line, "%s%*s", fitted, padding + GAP, "");
    else
        g_string_append_printf(line, "%*s%s%*s", padding, "", fitted, GAP, "");
}

static void write_line(FILE *stream, char *line, const char *colour, RenderStyle style)
{
    if (style.colour && colour)
        fprintf(stream, "\033[%sm%s\033[0m\n", colour, g_strchomp(line));
    else
        fprintf(stream, "%s\n", g_strchomp(line));
}

static void write_table(FILE *stream, const Table *table, RenderStyle style)
{
    static const char *const colours[] = {
        [TONE_PLAIN] = NULL, [TONE_GOOD] = "32", [TONE_BAD] = "31", [TONE_STRONG] = "1"};
    g_autofree size_t *widths = g_new0(size_t, table->columns->len);
    Layout layout = {table, widths, style};
    for (size_t i = 0; i < table->columns->len; i++)
        widths[i] = natural_width(table, i);
    if (style.width > 0)
        fit(&layout);

    g_autoptr(GString) line = g_string_new("");
    for (size_t i = 0; i < table->columns->len; i++) {
        g_autofree char *name = text_printable(slice_of(table_column(table, i)->name));
        append_cell(line, &layout, i, name);
    }
    if (line->str[strspn(line->str, " ")] != '\0')
        write_line(stream, line->str, "2", style);
    for (size_t row = 0; row < table_row_count(table); row++) {
        g_string_truncate(line, 0);
        for (size_t i = 0; i < table->columns->len; i++) {
            g_autofree char *text = display(table, row, i);
            append_cell(line, &layout, i, text);
        }
        write_line(stream, line->str, colours[table_tone(table, row)], style);
    }
}

void render_text(FILE *stream, const Report *report, RenderStyle style)
{
    bool after_note = false;
    for (size_t i = 0; i < report->view->len; i++) {
        const Table *table = report->view->pdata[i];
        bool is_note = table->columns->len == 0;
        if (i > 0 && !(is_note && after_note))
            fputc('\n', stream);
        g_autofree char *heading = text_printable(slice_of(table->name));
        if (*heading)
            write_line(stream, heading, is_note ? NULL : "1", style);
        if (!is_note)
            write_table(stream, table, style);
        g_autofree char *footnote = text_printable(slice_of(table->footnote));
        if (*footnote)
            write_line(stream, footnote, "33", style);
        after_note = is_note;
    }
}
