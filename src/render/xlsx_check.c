#include "render/xlsx_check.h"

#include "base/regex.h"

#define ZLIB_CONST
#include <zlib.h>

enum { HEADER_SIZE = 30, NAME_LENGTH_AT = 26, EXTRA_LENGTH_AT = 28, KEPT_SIZE = 2048 };

/* The two ends of a part. */
typedef struct {
    Slice name;
    GString *head, *tail;
} Part;

typedef bool PartTest(const Part *part);

static size_t length_at(Slice bytes, size_t offset)
{
    return (unsigned char)bytes.start[offset] + 256U * (unsigned char)bytes.start[offset + 1];
}

/* Takes the compressed data off `rest`. */
static bool inflate_part(Slice *rest, Part *part)
{
    z_stream stream = {.next_in = (const Bytef *)rest->start,
                       .avail_in = (uInt)MIN(rest->length, G_MAXUINT)};
    int outcome = inflateInit2(&stream, -MAX_WBITS);
    while (outcome == Z_OK) {
        char text[1 << 16];
        stream.next_out = (Bytef *)text;
        stream.avail_out = sizeof text;
        outcome = inflate(&stream, Z_NO_FLUSH);
        size_t length = sizeof text - stream.avail_out;
        g_string_append_len(part->head, text, (gssize)MIN(length, KEPT_SIZE - part->head->len));
        g_string_append_len(part->tail, text, (gssize)length);
        g_string_erase(part->tail, 0, (gssize)(part->tail->len - MIN(part->tail->len, KEPT_SIZE)));
    }
    *rest = slice_skip(*rest, stream.total_in);
    inflateEnd(&stream);
    return outcome == Z_STREAM_END;
}

/* How many parts pass the test, or -1 if the file is damaged. `*total` is the number of parts. */
static int count_parts(const char *path, PartTest *test, int *total)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || g_mapped_file_get_length(file) == 0)
        return -1;
    Slice rest = {g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    int passed = 0;
    for (*total = 0; rest.length > HEADER_SIZE && slice_starts_with(rest, "PK\003\004"); ++*total) {
        size_t name_length = length_at(rest, NAME_LENGTH_AT);
        size_t header_size = HEADER_SIZE + name_length + length_at(rest, EXTRA_LENGTH_AT);
        if (header_size > rest.length)
            return -1;
        g_autoptr(GString) head = g_string_new("");
        g_autoptr(GString) tail = g_string_new("");
        Part part = {{rest.start + HEADER_SIZE, name_length}, head, tail};
        rest = slice_skip(rest, header_size);
        if (!inflate_part(&rest, &part))
            return -1;
        passed += test(&part);
    }
    return slice_starts_with(rest, "PK\001\002") && slice_contains(rest, "PK\005\006") ? passed
                                                                                       : -1;
}

static bool closes_its_root(const Part *part)
{
    static FixedRegex root = {.pattern = "<([\\w:]+)"};
    RegexMatch match;
    if (!regex_matches(&root, slice_of(part->head->str), &match))
        return false;
    g_autofree char *end =
        g_strdup_printf("</%.*s>", (int)match.groups[1].length, match.groups[1].start);
    return g_str_has_suffix(g_strchomp(part->tail->str), end);
}

bool xlsx_is_whole(const char *path)
{
    int total = 0;
    int passed = count_parts(path, closes_its_root, &total);
    return passed > 0 && passed == total;
}

/* The build number is the one that libxlsxwriter always gives. */
static bool lists_report_sheets(const Part *part)
{
    static FixedRegex sheets = {
        .pattern = "rupBuild=\"4505\".*<sheets>(?:<sheet name=\"regressions\"[^>]*>)?<sheet "
                   "name=\"summary\"[^>]*><sheet name=\"steps\""};
    return slice_equals(part->name, "xl/workbook.xml") &&
           regex_matches(&sheets, slice_of(part->head->str), NULL);
}

bool xlsx_is_report(const char *path)
{
    return count_parts(path, lists_report_sheets, &(int){0}) == 1;
}
