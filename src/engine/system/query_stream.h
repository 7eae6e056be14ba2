/*
 * Counts the queries in what a client writes to a socket, if that is the plain protocol of MySQL,
 * MariaDB or PostgreSQL. It keeps only the heads of messages, and needs nothing of valgrind.
 */
#pragma once

#include "engine/core/basics.h"

/* All zeros for a new connection. */
typedef struct {
    uint32_t skipped; /* the bytes of this message that are still to come */
    uint8_t protocol;
    uint8_t head_size;
    uint8_t head[32];
} QueryStream;

/* The bytes may be cut anywhere. Returns the number of queries that start in them. */
size_t query_stream_feed(QueryStream *stream, const uint8_t *bytes, size_t size);
