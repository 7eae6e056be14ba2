#include "analysis/profile/rename.h"

#include "base/text.h"

static char *take_part(const char **cursor, char delimiter, bool is_replacement)
{
    g_autoptr(GString) part = g_string_new("");
    const char *next = *cursor;
    for (; *next && *next != delimiter; next++) {
        if (*next != '\\' || !next[1])
            g_string_append_c(part, *next);
        else if (is_replacement && g_ascii_isdigit(*++next))
            g_string_append_printf(part, "${%c}", *next);
        else if (is_replacement)
            g_string_append_printf(part, "%s%c", *next == '$' ? "$" : "", *next);
        else
            g_string_append_printf(part, "\\%c", *++next);
    }
    *cursor = *next ? next + 1 : next;
    return *next ? g_strdup(part->str) : NULL;
}

Rename *rename_parse(const char *text, GError **error)
{
    bool starts_well = text[0] == 's' && g_ascii_ispunct(text[1]);
    const char *rest = starts_well ? text + 2 : "";
    g_autofree char *pattern = starts_well ? take_part(&rest, text[1], false) : NULL;
    g_autofree char *replacement = pattern ? take_part(&rest, text[1], true) : NULL;
    if (!replacement || rest[strspn(rest, "gi")] != '\0') {
        error_set(error, "\"%s\" is not of the form s/PATTERN/REPLACEMENT/", text);
        return NULL;
    }
    g_autofree char *flagged = g_strconcat(strchr(rest, 'i') ? "(?i)" : "", pattern, NULL);
    Rename rename = {regex_new(flagged, error), replacement, strchr(rest, 'g') != NULL};
    if (!rename.pattern)
        return NULL;
    replacement = NULL;
    return g_memdup2(&rename, sizeof rename);
}

void rename_free(void *rename)
{
    regex_free(((Rename *)rename)->pattern);
    g_free(((Rename *)rename)->replacement);
    g_free(rename);
}

char *renames_apply(const GPtrArray *renames, const char *original, GError **error)
{
    char *text = g_strdup(original);
    for (size_t i = 0; text && renames && i < renames->len; i++) {
        const Rename *rename = renames->pdata[i];
        text_replace(
            &text, regex_replace(rename->pattern, text, rename->replacement, rename->every, error));
    }
    return text;
}
