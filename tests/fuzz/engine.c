/* The engine's messages: processes, threads, marks and the parts of a profile. */
#include "tool_log.h"

#include "engine/protocol.h"

/* Above any real one, as the reader looks into /proc for the files that a process names. */
enum { UNUSED_PID = 1 << 30 };

static void feed_in_two(Slice log, const ToolDriver *driver, void *reader,
                        const char *folder G_GNUC_UNUSED)
{
    driver->reader_feed(reader, (Slice){log.start, log.length / 2});
    driver->reader_feed(reader, slice_skip(log, log.length / 2));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *log = memcpy(g_malloc(size + 1), data, size);
    for (size_t next = 0; next + sizeof(EngineHeader) <= size; next++) {
        if (log[next] != 0)
            continue;
        EngineHeader header;
        memcpy(&header, log + next, sizeof header);
        header.pid |= UNUSED_PID;
        memcpy(log + next, &header, sizeof header);
        next += sizeof header + header.size - 1;
    }
    fuzz_log((Slice){log, size}, &driver_engine, feed_in_two);
    return 0;
}
