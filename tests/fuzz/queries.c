/* What a client sends to MySQL or PostgreSQL. However it is cut, it has the same queries. */
#include "engine/system/query_stream.c" /* NOLINT(bugprone-suspicious-include) */

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t count_queries(const uint8_t *data, size_t size, size_t piece)
{
    QueryStream stream = {0};
    size_t count = 0;
    for (size_t done = 0; done < size; done += piece)
        count += query_stream_feed(&stream, data + done, MIN(piece, size - done));
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { SHORTEST_QUERY = 5 };
    size_t count = count_queries(data, size, size);
    if (count > size / SHORTEST_QUERY || count != count_queries(data, size, 1) ||
        count != count_queries(data, size, 2 + size % 37))
        abort();
    return 0;
}
