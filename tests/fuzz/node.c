/* What the engine decodes in Node's memory: V8's tables of positions, and source maps. */
#include "engine/runtimes/node/position_table.c" /* NOLINT(bugprone-suspicious-include) */
#include "engine/runtimes/node/source_lines.c"   /* NOLINT(bugprone-suspicious-include) */

#undef MIN
#undef MAX

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void find_lines(SourceText text)
{
    size_t count = source_lines_find(text, true, NULL);
    g_autofree LineStart *starts = g_new(LineStart, count);
    g_assert_cmpuint(source_lines_find(text, true, starts), ==, count);
    source_lines_at(starts, count, (uint32_t)text.length / 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    position_table_find(data, size, size % 2, size * size);
    find_lines((SourceText){data, size, false});
    g_autofree void *aligned = g_memdup2(data, size);
    find_lines((SourceText){aligned, size / 2, true});
    /* A fuzzer is slow to find its way through base64. */
    g_autofree char *map = g_base64_encode(data, size);
    g_autofree char *script = g_strconcat("a\nb\n" MAP_COMMENT ";base64,", map, NULL);
    find_lines((SourceText){script, strlen(script), false});
    return 0;
}
