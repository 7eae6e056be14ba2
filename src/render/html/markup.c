#include "render/html/markup.h"

#include "base/text.h"

void markup_write(FILE *stream, const char *text)
{
    g_autofree char *printable = text_printable(slice_of(text));
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    fputs(escaped, stream);
}
