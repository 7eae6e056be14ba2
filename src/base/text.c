#include "base/text.h"

#include <stdint.h>

enum { EXCERPT_BYTES = 60 };

/* The size of the character that starts `text`, or 0 if it is a control character or not UTF-8. */
static size_t printable_size(Slice text)
{
    if (g_ascii_isprint(text.start[0]))
        return 1;
    gunichar character = g_utf8_get_char_validated(text.start, (gssize)text.length);
    if (!g_unichar_validate(character) || g_unichar_iscntrl(character))
        return 0;
    return (size_t)g_unichar_to_utf8(character, NULL);
}

/* Each reorders the text around it, so that a name can pass for another. */
static bool starts_with_direction_mark(Slice text)
{
    gunichar character = g_utf8_get_char_validated(text.start, (gssize)text.length);
    return character == 0x061C || character == 0x200E || character == 0x200F ||
           (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

bool text_has_direction_mark(Slice text)
{
    const char *end = text.start + text.length;
    for (const char *lead = "\xd8\xe2"; *lead; lead++)
        for (const char *next = text.start; (next = memchr(next, *lead, (size_t)(end - next)));
             next++)
            if (starts_with_direction_mark(slice_between(next, end)))
                return true;
    return false;
}

static void spell_byte(GString *text, char byte)
{
    g_string_append_printf(text, "\\x%02x", (unsigned char)byte);
}

char *text_spell_direction_marks(const char *text)
{
    GString *spelled = g_string_new("");
    const char *mark_end = text;
    for (Slice rest = slice_of(text); rest.length > 0; rest = slice_skip(rest, 1)) {
        if (starts_with_direction_mark(rest))
            mark_end = g_utf8_next_char(rest.start);
        if (rest.start < mark_end)
            spell_byte(spelled, rest.start[0]);
        else
            g_string_append_c(spelled, rest.start[0]);
    }
    return g_string_free(spelled, FALSE);
}

char *text_printable(Slice text)
{
    GString *printable = g_string_sized_new(text.length);
    while (text.length > 0) {
        size_t size = 0;
        while (size < text.length && g_ascii_isprint(text.start[size]))
            size++;
        for (size_t more = 1; more > 0 && size < text.length; size += more) {
            Slice rest = slice_skip(text, size);
            more = starts_with_direction_mark(rest) ? 0 : printable_size(rest);
        }
        if (size > 0)
            g_string_append_len(printable, text.start, (gssize)size);
        else
            spell_byte(printable, text.start[0]);
        text = slice_skip(text, MAX(size, 1));
    }
    return g_string_free(printable, FALSE);
}

bool text_is_printable(const char *text)
{
    Slice rest = slice_of(text);
    for (size_t size = 1; rest.length > 0 && size > 0; rest = slice_skip(rest, size))
        size = printable_size(rest);
    return rest.length == 0;
}

char *text_excerpt(Slice text)
{
    g_autofree char *start = text_printable((Slice){text.start, MIN(text.length, EXCERPT_BYTES)});
    return g_strconcat(start, text.length > EXCERPT_BYTES ? "..." : "", NULL);
}

static size_t character_width(const char *text)
{
    if (g_ascii_isprint(*text))
        return 1;
    gunichar character = g_utf8_get_char(text);
    if (g_unichar_iszerowidth(character))
        return 0;
    return g_unichar_iswide(character) ? 2 : 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

char *text_shorten(const char *text, size_t width)
{
    size_t remaining = text_width(text);
    if (remaining <= width)
        return g_strdup(text);
    size_t kept = width > 3 ? width - 3 : 0;
    const char *head_end = text;
    size_t head_width = 0;
    for (; head_width + character_width(head_end) <= kept / 2;
         head_end = g_utf8_next_char(head_end))
        head_width += character_width(head_end);
    const char *tail = text;
    for (; remaining > kept - head_width; tail = g_utf8_next_char(tail))
        remaining -= character_width(tail);
    return g_strdup_printf("%.*s...%s", (int)(head_end - text), text, tail);
}

static char *quote_word(const char *word)
{
    if (!text_is_printable(word)) {
        g_autofree char *escaped = g_strescape(word, NULL);
        g_autoptr(GString) inner = g_string_new(escaped);
        g_string_replace(inner, "'", "\\'", 0);
        return g_strdup_printf("$'%s'", inner->str);
    }
    if (*word && !strpbrk(word, " !\"#$&'()*;<>?[\\]^`{|}~"))
        return g_strdup(word);
    return g_shell_quote(word);
}

char *text_join_words(char *const *words)
{
    GString *line = g_string_new("");
    for (char *const *word = words; *word; word++) {
        g_autofree char *quoted = quote_word(*word);
        g_string_append_printf(line, "%s%s", word == words ? "" : " ", quoted);
    }
    return g_string_free(line, FALSE);
}

static int compare_names(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

GTree *name_tree_new(void)
{
    return g_tree_new_full(compare_names, NULL, g_free, g_free);
}

void text_write_markup(FILE *stream, const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fputs(escaped, stream);
}

/* GLib takes a byte at a time, so whole words of ASCII are passed over first. */
bool text_is_utf8(Slice text)
{
    const uint64_t each_byte = UINT64_C(0x0101010101010101);
    for (uint64_t word; text.length >= sizeof word; text = slice_skip(text, sizeof word)) {
        memcpy(&word, text.start, sizeof word);
        if ((word | (word - each_byte)) & (each_byte << 7))
            break;
    }
    while (text.length > 0 && (signed char)text.start[0] > 0)
        text = slice_skip(text, 1);
    return text.length == 0 || g_utf8_validate_len(text.start, text.length, NULL);
}
