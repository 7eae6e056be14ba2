#include "render/render.h"

#include "base/text.h"

/* GitHub takes 65,536 characters. */
enum { COMMENT_BYTES = 60000, COMMENT_CELL_WIDTH = 300 };

/* Names must not become markup, links or mentions in a pull request. */
static void write_escaped(FILE *stream, const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    for (const char *next = printable; *next; next++) {
        bool inside_word =
            next > printable && g_ascii_isalnum(next[-1]) && g_ascii_isalnum(next[1]);
        if (strchr("<>&", *next))
            fputs(*next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;", stream);
        else if (*next == '@' || *next == '#')
            fprintf(stream, "\\%c&#8288;", *next);
        else if (strchr("\\`*[]|~$", *next) || (*next == '_' && !inside_word))
            fprintf(stream, "\\%c", *next);
        else
            fputc(*next, stream);
    }
}

static void write_cell(FILE *stream, const char *text, bool strong)
{
    strong = strong && *text && *text != ' ';
    fputs(strong ? "| **" : "| ", stream);
    for (; *text == ' '; text++)
        fputs("&nbsp;", stream);
    write_escaped(stream, text);
    fputs(strong ? "** " : " ", stream);
}

static void write_table(FILE *stream, const Table *table)
{
    for (size_t i = 0; i < table->columns->len; i++)
        write_cell(stream, table_column(table, i)->name, false);
    fputs("|\n", stream);
    for (size_t i = 0; i < table->columns->len; i++)
        fputs(column_is_text(table_column(table, i)) ? "| --- " : "| ---: ", stream);
    fputs("|\n", stream);
    for (size_t row = 0; row < table_row_count(table); row++) {
        Tone tone = table_tone(table, row);
        for (size_t i = 0; i < table->columns->len; i++) {
            g_autofree char *text =
                cell_display(table_column(table, i)->type, table_cell(table, row, i));
            write_cell(stream, text, tone == TONE_BAD || tone == TONE_STRONG);
        }
        fputs("|\n", stream);
    }
}

void render_markdown(FILE *stream, const Report *report, RenderStyle style G_GNUC_UNUSED)
{
    for (size_t i = 0; i < report->view->len; i++) {
        const Table *table = report->view->pdata[i];
        bool has_columns = table->columns->len > 0;
        fputs(i > 0 ? "\n" : "", stream);
        if (*table->name) {
            fputs(has_columns ? "#### " : "", stream);
            write_escaped(stream, table->name);
            fputs(has_columns ? "\n\n" : "\n", stream);
        }
        if (has_columns)
            write_table(stream, table);
        if (*table->footnote) {
            fputs("\n> ", stream);
            write_escaped(stream, table->footnote);
            fputc('\n', stream);
        }
    }
}

static void shorten(Table *table, const char **text)
{
    g_autofree char *printable = text_printable(slice_of(*text));
    g_autofree char *shorter = text_shorten(printable, COMMENT_CELL_WIDTH);
    *text = g_string_chunk_insert(table->strings, shorter);
}

void render_comment(FILE *stream, const Report *report, RenderStyle style)
{
    for (size_t i = 0; i < report->view->len; i++) {
        Table *table = report->view->pdata[i];
        shorten(table, &table->name);
        for (size_t cell = 0; cell < table->cells->len; cell++)
            if (table_column(table, cell % table->columns->len)->type == COLUMN_TEXT)
                shorten(table, &g_array_index(table->cells, Cell, cell).text);
    }
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *draft = open_memstream(&text, &size);
    render_markdown(draft, report, style);
    fclose(draft);
    const char *end = size > COMMENT_BYTES ? memrchr(text, '\n', COMMENT_BYTES) : NULL;
    fwrite(text, 1, end ? (size_t)(end - text) : MIN(size, COMMENT_BYTES), stream);
    if (size > COMMENT_BYTES)
        fputs("\n\nThe rest does not fit a comment; the other formats have it.\n", stream);
}
