#include "engine/system/query_stream.h"

typedef enum { PROTOCOL_UNDECIDED, PROTOCOL_MYSQL, PROTOCOL_POSTGRESQL, PROTOCOL_OTHER } Protocol;

static uint32_t read_big_endian(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

/* `size` is that of the whole message. */
static void skip_rest(QueryStream *stream, uint32_t size)
{
    if (size < stream->head_size)
        stream->protocol = PROTOCOL_OTHER;
    stream->skipped = size - stream->head_size;
    stream->head_size = 0;
}

/* A packet has three bytes of length, and its number within one exchange. */
enum { MYSQL_HEADER_SIZE = 4, MYSQL_NUMBER = 3 };

static uint32_t mysql_packet_size(const uint8_t *head)
{
    return MYSQL_HEADER_SIZE + (head[0] | (uint32_t)head[1] << 8 | (uint32_t)head[2] << 16);
}

static bool read_mysql(QueryStream *stream)
{
    enum { QUERY = 0x03, EXECUTE = 0x17, EXECUTE_IN_BULK = 0xfa };
    const uint8_t *head = stream->head;
    if (stream->head_size < MYSQL_HEADER_SIZE ||
        stream->head_size < MIN(mysql_packet_size(head), MYSQL_HEADER_SIZE + 1))
        return false;
    uint8_t command = stream->head_size > MYSQL_HEADER_SIZE ? head[MYSQL_HEADER_SIZE] : 0;
    skip_rest(stream, mysql_packet_size(head));
    return head[MYSQL_NUMBER] == 0 &&
           (command == QUERY || command == EXECUTE || command == EXECUTE_IN_BULK);
}

/* A message has a letter, and a length that leaves the letter out. */
static bool read_postgresql(QueryStream *stream)
{
    enum { HEADER_SIZE = 5, QUERY = 'Q', EXECUTE = 'E' };
    if (stream->head_size < HEADER_SIZE)
        return false;
    skip_rest(stream, read_big_endian(stream->head + 1) + 1);
    return stream->head[0] == QUERY || stream->head[0] == EXECUTE;
}

/* The client's answer to the server's greeting: its abilities, and then a run of zeros. */
static bool starts_plain_mysql(const uint8_t *head)
{
    enum { COMPRESSES = 0x20, VERSION_4_1 = 0x200, ENCRYPTS = 0x800, FIRST_ZERO = 13, END = 32 };
    uint32_t abilities = head[MYSQL_HEADER_SIZE] | (uint32_t)head[MYSQL_HEADER_SIZE + 1] << 8;
    for (size_t i = FIRST_ZERO; i < END; i++)
        if (head[i] != 0)
            return false;
    return head[MYSQL_NUMBER] == 1 &&
           (abilities & (COMPRESSES | VERSION_4_1 | ENCRYPTS)) == VERSION_4_1;
}

/* PostgreSQL's first message has a length and a version, or asks whether the server encrypts. */
static void decide(QueryStream *stream)
{
    enum { START_SIZE = 8, LONGEST_START = 10000, MAJOR_VERSION = 3, ENCRYPTION = 1234 };
    if (stream->head_size == START_SIZE) {
        uint32_t size = read_big_endian(stream->head);
        uint32_t version = read_big_endian(stream->head + 4) >> 16;
        if (size <= LONGEST_START && (version == MAJOR_VERSION || version == ENCRYPTION)) {
            stream->protocol = version == MAJOR_VERSION ? PROTOCOL_POSTGRESQL : PROTOCOL_UNDECIDED;
            skip_rest(stream, size);
        }
    } else if (stream->head_size == sizeof stream->head) {
        stream->protocol = starts_plain_mysql(stream->head) ? PROTOCOL_MYSQL : PROTOCOL_OTHER;
        skip_rest(stream, mysql_packet_size(stream->head));
    }
}

size_t query_stream_feed(QueryStream *stream, const uint8_t *bytes, size_t size)
{
    size_t count = 0;
    for (size_t done = 0; done < size && stream->protocol != PROTOCOL_OTHER;) {
        if (stream->skipped > 0) {
            size_t skipped = MIN(stream->skipped, size - done);
            stream->skipped -= (uint32_t)skipped;
            done += skipped;
            continue;
        }
        stream->head[stream->head_size++] = bytes[done++];
        if (stream->protocol == PROTOCOL_UNDECIDED)
            decide(stream);
        else
            count +=
                stream->protocol == PROTOCOL_MYSQL ? read_mysql(stream) : read_postgresql(stream);
    }
    return count;
}
