#include "engine/runtimes/node/source_lines.h"

#define MAP_COMMENT "//# sourceMappingURL=data:"

/* The JSON of a source map, which is decoded from base64 as it is read. */
typedef struct {
    SourceText text;
    size_t start, size;
} Map;

static int digit_of(uint32_t character)
{
    return character - 'A' < 26   ? (int)(character - 'A')
           : character - 'a' < 26 ? (int)(character - 'a') + 26
           : character - '0' < 10 ? (int)(character - '0') + 52
           : character == '+'     ? 62
           : character == '/'     ? 63
                                  : -1;
}

/* 0 past its end. */
static uint8_t map_at(Map map, size_t index)
{
    if (index >= map.size)
        return 0;
    size_t place = map.start + index / 3 * 4 + index % 3;
    uint32_t bits = (uint32_t)digit_of(source_text_at(map.text, place)) << 6 |
                    (uint32_t)digit_of(source_text_at(map.text, place + 1));
    return (uint8_t)(bits >> (4 - 2 * (index % 3)));
}

static bool text_has_at(SourceText text, size_t index, const char *word)
{
    while (*word && source_text_at(text, index++) == (uint8_t)*word)
        word++;
    return !*word;
}

static Map find_map(SourceText text)
{
    size_t start = text.length;
    while (start > 0 &&
           !(source_text_at(text, start - 1) == '\n' && text_has_at(text, start, MAP_COMMENT)))
        start--;
    if (start == 0)
        return (Map){text, 0, 0};
    while (start < text.length && source_text_at(text, start++) != ',')
        continue;
    size_t end = start;
    while (digit_of(source_text_at(text, end)) >= 0)
        end++;
    return (Map){text, start, (end - start) * 3 / 4};
}

/* The place after the word if it stands at `index`, or else 0. */
static size_t skip_word(Map map, size_t index, const char *word)
{
    while (*word && map_at(map, index++) == (uint8_t)*word)
        word++;
    return *word ? 0 : index;
}

/* The place of the first character of the first text after this key, or the map's end. */
static size_t find_value(Map map, const char *key)
{
    size_t place = 0;
    for (size_t index = 0; index < map.size && place == 0; index++)
        place = skip_word(map, index, key);
    while (place != 0 && place < map.size && map_at(map, place++) != '"')
        continue;
    return place != 0 ? place : map.size;
}

/* Five bits a digit, the lowest first, with the sign in the lowest of all. */
static uint32_t read_change(Map map, size_t *place)
{
    enum { MORE = 32 };
    uint32_t bits = 0;
    for (int digit = MORE, shift = 0; digit & MORE; shift = MIN(shift + 5, 30)) {
        if ((digit = digit_of(map_at(map, *place))) < 0)
            break;
        ++*place;
        bits |= (uint32_t)(digit & (MORE - 1)) << shift;
    }
    return bits & 1 ? -(bits >> 1) : bits >> 1;
}

static size_t find_next_line(SourceText text, size_t offset)
{
    while (offset < text.length && source_text_at(text, offset++) != '\n')
        continue;
    return offset;
}

/* A segment has the changes of its column, and then perhaps of its file, line and more. */
static size_t find_mapped_lines(Map map, LineStart *starts)
{
    size_t count = 0;
    size_t line_offset = 0;
    uint32_t column = 0;
    uint32_t file = 0;
    uint32_t line = 1;
    uint32_t last_line = 0;
    for (size_t place = find_value(map, "\"mappings\":"); place < map.size; place++) {
        column += read_change(map, &place);
        bool has_source = digit_of(map_at(map, place)) >= 0;
        file += read_change(map, &place);
        line += read_change(map, &place);
        while (digit_of(map_at(map, place)) >= 0)
            place++;
        if (has_source && last_line != (file == 0 ? line : 0)) {
            last_line = file == 0 ? line : 0;
            if (starts)
                starts[count] = (LineStart){(uint32_t)line_offset + column, last_line};
            count++;
        }
        if (map_at(map, place) == ';') {
            line_offset = find_next_line(map.text, line_offset);
            column = 0;
        } else if (map_at(map, place) != ',') {
            break;
        }
    }
    return count;
}

size_t source_lines_find(SourceText text, bool follows_map, LineStart *starts)
{
    Map map = follows_map ? find_map(text) : (Map){0};
    if (map.size > 0)
        return find_mapped_lines(map, starts);
    size_t count = 0;
    for (size_t offset = 0; offset < text.length; offset = find_next_line(text, offset), count++)
        if (starts)
            starts[count] = (LineStart){(uint32_t)offset, (uint32_t)count + 1};
    return count;
}

uint32_t source_lines_at(const LineStart *starts, size_t count, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (starts[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? starts[low - 1].line : 0;
}
