#include "render/render.h"

#include "base/text.h"

/* GitHub takes 65,536 characters. */
enum { COMMENT_BYTES = 60000, COMMENT_CELL_WIDTH = 300 };

/* As in "https://host" and "www.host", which need no brackets to be links. */
static bool makes_link(const char *start, const char *next)
{
    return g_str_has_prefix(next, "://") ||
           (*next == '.' && next - start >= 3 && g_ascii_strncasecmp(next - 3, "www", 3) == 0);
}

/* GitLab also refers to a merge request with "!1", and to a milestone with "%name". */
static bool makes_reference(const char *next)
{
    return *next == '@' || *next == '#' || (*next == '!' && g_ascii_isdigit(next[1])) ||
           (*next == '%' && (g_ascii_isalnum(next[1]) || next[1] == '"'));
}

/* Names must not become markup, links or mentions in a pull request. */
static void write_escaped(FILE *stream, const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    for (const char *next = printable; *next; next++) {
        bool inside_word =
            next > printable && g_ascii_isalnum(next[-1]) && g_ascii_isalnum(next[1]);
        if (strchr("<>&", *next))
            fputs(*next == '<' ? "&lt;" : *next == '>' ? "&gt;" : "&amp;", stream);
        else if (makes_reference(next))
            fprintf(stream, "\\%c&#8288;", *next);
        else if (strchr("\\`*[]|~$", *next) || (*next == '_' && !inside_word) ||
                 makes_link(printable, next))
            fprintf(stream, "\\%c", *next);
        else
            fputc(*next, stream);
    }
}

/* A line's start could make a list, a block of code, or on GitLab a command such as /merge. */
static void write_line(FILE *stream, const char *text)
{
    size_t digits = strspn(text, G_CSET_DIGITS);
    const char *mark = text + digits;
    if (*mark && strchr(digits > 0 ? ".)" : " /+-=", *mark)) {
        fprintf(stream, "%.*s&#%d;", (int)digits, text, *mark);
        text = mark + 1;
    }
    write_escaped(stream, text);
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
            write_line(stream, table->name);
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
