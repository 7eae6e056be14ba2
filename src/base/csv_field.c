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
    size_t length = strlen(text);
    size_t most = 2 * length + 2;
    g_string_set_size(line, start + most);
    g_string_truncate(line, start + csv_write(line->str + start, most, text, length));
}

const char *csv_field_unguard(const char *text)
{
    return text[0] == '\'' && needs_guard(text) ? text + 1 : text;
}
