#include "engine/system/query_stream.h"

#include <criterion/criterion.h>

#define ZEROS_23 "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define MYSQL_START(abilities) "\x23\0\0\1" abilities "\0\0\0\0\0\1\x21" ZEROS_23 "me\0"
#define MYSQL_QUERY "\x09\0\0\0\3SELECT 1"
#define POSTGRESQL_ASKS_FOR_TLS "\0\0\0\x08\x04\xd2\x16\x2f"
#define POSTGRESQL_START "\0\0\0\x11\0\3\0\0user\0me\0\0"
#define POSTGRESQL_QUERY "Q\0\0\0\x0dSELECT 1\0"
#define TLS_START "\x16\3\1\2\0\1\0\1\xfc\3\3 thirty-two bytes that are random"

/* However the bytes are cut. */
static void assert_queries(const char *bytes, size_t size, size_t expected)
{
    for (size_t piece = 1; piece <= size; piece++) {
        QueryStream stream = {0};
        size_t count = 0;
        for (size_t done = 0; done < size; done += piece)
            count +=
                query_stream_feed(&stream, (const uint8_t *)bytes + done, MIN(piece, size - done));
        cr_assert_eq(count, expected, "%zu in pieces of %zu", count, piece);
    }
}

#define ASSERT_QUERIES(bytes, expected) assert_queries(bytes, sizeof(bytes) - 1, expected)

Test(query_stream, mysql_has_queries_and_executions_but_no_other_packets)
{
    ASSERT_QUERIES(MYSQL_START("\x05\x02") "\0\0\0\3"     /* an empty password */
                                           "\2\0\0\5\3\3" /* another part of the login */
                   MYSQL_QUERY "\x09\0\0\0\x16SELECT ?"
                                           "\5\0\0\0\x17\1\0\0\0"
                                           "\1\0\0\0\x0e" /* a ping */
                   MYSQL_QUERY,
                   3);
}

Test(query_stream, postgresql_has_queries_and_executions_but_no_other_messages)
{
    ASSERT_QUERIES(POSTGRESQL_ASKS_FOR_TLS POSTGRESQL_START "p\0\0\0\6Q\0" POSTGRESQL_QUERY
                                                            "P\0\0\0\7QE\0"
                                                            "E\0\0\0\x09\0\0\0\0\0"
                                                            "S\0\0\0\4" POSTGRESQL_QUERY,
                   3);
}

Test(query_stream, what_is_encrypted_compressed_or_no_database_has_none)
{
    ASSERT_QUERIES(POSTGRESQL_ASKS_FOR_TLS TLS_START POSTGRESQL_QUERY, 0);
    ASSERT_QUERIES(MYSQL_START("\x05\x0a") MYSQL_QUERY, 0);
    ASSERT_QUERIES(MYSQL_START("\x25\x02") MYSQL_QUERY, 0);
    ASSERT_QUERIES("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n" MYSQL_QUERY POSTGRESQL_QUERY, 0);
}

Test(query_stream, any_bytes_after_a_start_stay_within_its_memory)
{
    static const char *const starts[] = {MYSQL_START("\x05\x02"), POSTGRESQL_START};
    static const size_t sizes[] = {39, 17};
    uint32_t state = 1;
    for (size_t round = 0; round < 4000; round++) {
        QueryStream stream = {0};
        query_stream_feed(&stream, (const uint8_t *)starts[round % 2], sizes[round % 2]);
        for (int i = 0; i < 200; i++) {
            state = state * 1664525 + 1013904223;
            uint8_t byte = state >> 30 == 0 ? state >> 20 & 7 : 0;
            query_stream_feed(&stream, &byte, 1);
            cr_assert_lt(stream.head_size, sizeof stream.head);
        }
    }
}
