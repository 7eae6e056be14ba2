#include "render/html/document.h"

#include "base/assets.h"
#include "base/text.h"

#include <zlib.h>

void document_write(FILE *stream, const char *title, const char *more_style, BodyWriter *write_body,
                    const void *source)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&text, &size);
    fputs("<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
          "style-src 'unsafe-inline'; script-src 'unsafe-inline'; frame-src blob:\">\n<title>",
          memory);
    text_write_markup(memory, title);
    fprintf(memory, " - benchcli</title>\n<style>\n%s%s</style>\n", asset_report_css, more_style);
    write_body(memory, source);
    fclose(memory);
    fwrite(text, 1, size, stream);
    fprintf(stream, PAGE_CHECKSUM_FORMAT "\n</html>\n", crc32_z(0, (const Bytef *)text, size));
}
