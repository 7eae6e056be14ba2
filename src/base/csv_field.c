#include "base/csv_field.h"

#include <csv.h>

/* Apostrophes are passed over, so that text which really starts with "'=" also comes back whole. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r", *text);
}

static bool needs_quotes(const char *text)
{
    /* Spreadsheets split on any of these separators, whichever the file uses. */
    return strpbrk(text, ",;|\t\"\r\n") || g_str_has_prefix(text, " ") ||
           g_str_has_suffix(text, " ");
}

void csv_field_append(GString *line, const char *text)
{
    g_autofree char *guarded = needs_guard(text) ? g_strconcat("'", text, NULL) : NULL;
    if (guarded)
        text = guarded;
    if (!needs_quotes(text)) {
        g_string_append(line, text);
        return;
    }
    size_t start = line->len;
    size_t size = csv_write(NULL, 0, text, strlen(text));
    g_string_set_size(line, start + size);
    csv_write(line->str + start, size, text, strlen(text));
}

const char *csv_field_unguard(const char *text)
{
    return text[0] == '\'' && needs_guard(text) ? text + 1 : text;
}
