/* The engine's messages: processes, threads, marks and the parts of a profile. */
#include "tool_log.h"

static void feed_in_two(Slice log, const ToolDriver *driver, void *reader,
                        const char *folder G_GNUC_UNUSED)
{
    driver->reader_feed(reader, (Slice){log.start, log.length / 2});
    driver->reader_feed(reader, slice_skip(log, log.length / 2));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_log((Slice){(const char *)data, size}, &driver_engine, feed_in_two);
    return 0;
}
