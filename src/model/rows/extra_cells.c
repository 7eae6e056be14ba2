#include "model/rows/extra_cells.h"

/* ASCII's unit separator ends each name and value. */
#define END "\x1f"

static void append_text(GString *packed, const char *text)
{
    size_t start = packed->len;
    g_string_append(packed, text);
    g_strdelimit(packed->str + start, END, ' ');
    g_string_append(packed, END);
}

void extra_cells_append(GString *packed, const char *name, const char *value)
{
    if (!*name || !*value)
        return;
    append_text(packed, name);
    append_text(packed, value);
}

bool extra_cells_take(Slice *packed, Slice *name, Slice *value)
{
    *name = slice_take_until(packed, *END);
    *value = slice_take_until(packed, *END);
    return name->length > 0;
}

Slice extra_cells_find(const char *packed, const char *name)
{
    Slice rest = slice_of(packed);
    for (Slice found, value; extra_cells_take(&rest, &found, &value);)
        if (found.length == strlen(name) &&
            g_ascii_strncasecmp(found.start, name, found.length) == 0)
            return value;
    return slice_of("");
}
