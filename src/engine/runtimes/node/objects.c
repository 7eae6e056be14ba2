#include "engine/runtimes/node/objects.h"

#include "engine/core/readable_pages.h"
#include "engine/core/text.h"

enum { OBJECT_TAG = 1, WEAK_BIT = 2, MAP_TYPE = 12 };

/* The bits of a string's type, and its fields. */
enum { SEQUENCE = 0, JOINED = 1, EXTERNAL = 2, SLICED = 3, THIN = 5, FORM_BITS = 7 };
enum { ONE_BYTE_BIT = 8, UNCACHED_BIT = 16, STRING_TYPE_LIMIT = 128 };
enum { STRING_HASH_AND_LENGTH = 8, STRING_FIRST = 16, STRING_SECOND = 24 };

enum { DEPTH_LIMIT = 32 };

Addr v8_field(Addr object, size_t offset)
{
    Addr address = object - OBJECT_TAG + offset;
    return object % sizeof(Addr) == OBJECT_TAG && readable_pages_hold(address, sizeof(Addr))
               ? *(const LooseWord *)address
               : 0;
}

int v8_type(Addr object)
{
    Addr map = v8_field(object, 0);
    Addr map_of_maps = v8_field(map, 0);
    return map_of_maps != 0 && v8_field(map_of_maps, 0) == map_of_maps
               ? (uint16_t)v8_field(map, MAP_TYPE)
               : -1;
}

static size_t length_of(Addr array)
{
    return (size_t)MAX(v8_small_integer(v8_field(array, V8_ARRAY_LENGTH)), 0);
}

Addr v8_element(Addr array, size_t index)
{
    return index < length_of(array)
               ? v8_field(array, V8_ARRAY_DATA + index * sizeof(Addr)) & ~(Addr)WEAK_BIT
               : 0;
}

const uint8_t *v8_bytes(Addr array, size_t *size)
{
    Addr start = array - OBJECT_TAG + V8_ARRAY_DATA;
    *size = is_readable(start, length_of(array)) ? length_of(array) : 0;
    return (const uint8_t *)start;
}

/* -1 for what is no string. */
static int form_of(Addr string)
{
    int type = v8_type(string);
    return type >= 0 && type < STRING_TYPE_LIMIT ? type & FORM_BITS : -1;
}

static size_t count_characters(Addr string)
{
    return v8_field(string, STRING_HASH_AND_LENGTH) >> 32;
}

SourceText v8_flat_text(Addr string)
{
    size_t length = count_characters(string);
    size_t skipped = 0;
    for (size_t depth = 0; depth < DEPTH_LIMIT; depth++) {
        int form = form_of(string);
        if (form == SEQUENCE || (form == EXTERNAL && !(v8_type(string) & UNCACHED_BIT))) {
            size_t width = v8_type(string) & ONE_BYTE_BIT ? 1 : 2;
            Addr start = skipped * width + (form == SEQUENCE ? string - OBJECT_TAG + STRING_FIRST
                                                             : v8_field(string, STRING_SECOND));
            bool is_whole =
                skipped + length <= count_characters(string) && is_readable(start, length * width);
            return (SourceText){(const void *)start, is_whole ? length : 0, width == 2};
        }
        if (form != JOINED && form != SLICED && form != THIN)
            break;
        skipped += form == SLICED ? v8_field(string, STRING_SECOND) >> 32 : 0;
        string = v8_field(string, STRING_FIRST);
    }
    return (SourceText){0};
}

static size_t append_character(uint32_t character, char *text, size_t length)
{
    size_t more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    text[length++] = (char)((more > 0 ? 0xff80U >> more : 0) | character >> 6 * more);
    while (more-- > 0)
        text[length++] = (char)(0x80 | (character >> 6 * more & 0x3f));
    return length;
}

static size_t append(Addr string, char *text, size_t length, size_t size, size_t depth)
{
    enum { LONGEST_CHARACTER = 4, HIGH_HALF = 0xd800, HALF_BITS = 0x3ff };
    if (form_of(string) == JOINED && depth < DEPTH_LIMIT && length + LONGEST_CHARACTER < size) {
        length = append(v8_field(string, STRING_FIRST), text, length, size, depth + 1);
        return append(v8_field(string, STRING_SECOND), text, length, size, depth + 1);
    }
    SourceText flat = v8_flat_text(string);
    for (size_t i = 0; i < flat.length && length + LONGEST_CHARACTER < size; i++) {
        uint32_t character = source_text_at(flat, i);
        if ((character & ~(uint32_t)HALF_BITS) == HIGH_HALF)
            character =
                0x10000 + ((character & HALF_BITS) << 10 | (source_text_at(flat, ++i) & HALF_BITS));
        length = append_character(character != 0 ? character : ' ', text, length);
    }
    return length;
}

void v8_read_string(Addr string, char *text, size_t size)
{
    text[append(string, text, 0, size, 0)] = '\0';
}
