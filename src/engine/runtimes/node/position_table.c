#include "engine/runtimes/node/position_table.h"

SourcePosition source_position_unpack(uint64_t bits)
{
    enum { IS_EXTERNAL = 1, OFFSET_BITS = 30 };
    if (bits & IS_EXTERNAL)
        return (SourcePosition){-1, -1};
    return (SourcePosition){(int32_t)(bits >> 1 & ((1U << OFFSET_BITS) - 1)) - 1,
                            (uint16_t)(bits >> (1 + OFFSET_BITS)) - 1};
}

/* Seven bits a byte, the lowest first. */
static uint64_t read_number(const uint8_t **next, const uint8_t *end)
{
    enum { MORE = 0x80 };
    uint64_t number = 0;
    for (unsigned shift = 0, byte = MORE; byte & MORE && *next < end && shift < 64; shift += 7) {
        byte = *(*next)++;
        number |= (uint64_t)(byte & (MORE - 1)) << shift;
    }
    return number;
}

SourcePosition position_table_find(const uint8_t *table, size_t size, bool has_flags,
                                   uint64_t code_offset)
{
    uint64_t reached = 0;
    uint64_t bits = 0;
    size_t count = 0;
    for (const uint8_t *next = table; next < table + size; count++) {
        reached += read_number(&next, table + size) >> (has_flags ? 2 : 1);
        if (reached > code_offset)
            break;
        uint64_t change = read_number(&next, table + size);
        bits += change >> 1 ^ -(change & 1);
    }
    return source_position_unpack(count > 1 ? bits : 0);
}
