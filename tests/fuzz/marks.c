/* Marks and summaries, as they come from the probe and from cachegrind. */
#include "tool_log.h"

#include "parse/summary.h"

#include <inttypes.h>

/* Valgrind writes a profile before each summary. This stands in for it, with the summary's count.
 */
static void write_profile_for(Slice text, const char *folder)
{
    LogLine line = log_line_split(text);
    int64_t count = 0;
    if (!slice_take_prefix(&line.text, "I   refs:") ||
        !number_parse_grouped(slice_trim(line.text), &count))
        return;
    g_autofree char *path = g_strdup_printf("%s/%" PRId64, folder, line.pid);
    g_autofree char *profile = g_strdup_printf("events: Ir\nfn=f\n1 %" PRId64 "\n", count);
    g_file_set_contents_full(path, profile, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static void feed_lines(Slice log, const ToolDriver *driver, void *reader, const char *folder)
{
    while (log.length > 0) {
        const char *start = log.start;
        Slice line = slice_take_until(&log, '\n');
        write_profile_for(line, folder);
        driver->reader_feed(reader, slice_between(start, log.start));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_log((Slice){(const char *)data, size}, &driver_native, feed_lines);
    fuzz_log((Slice){(const char *)data, size}, &driver_cachegrind, feed_lines);
    return 0;
}
