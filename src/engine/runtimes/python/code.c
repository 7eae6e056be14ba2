#include "engine/runtimes/python/code.h"

#include "engine/core/table.h"
#include "engine/core/text.h"

enum { OBJECT_SIZE = 160, IS_FUNCTION = 1, MAKES_GENERATOR = 0x20 | 0x80 | 0x200 };

/* These stand around the name, wherever that is. */
enum { TO_LINE_TABLE = 8, TO_FILE_IN_3_10 = -8, TO_FILE = -16 };

typedef enum { ROW_OF_CODE, ROW_OF_PARENT } RowKind;

typedef struct {
    Key key;           /* the object's address */
    uint64_t identity; /* tells it from another object that had that address */
    PythonCode *code;
    uint32_t parent; /* in 3.10: the function whose constant it is */
    bool is_local;
} Row;

static const PythonOffsets *const offsets = &python_layout.offsets;
static Table rows;

void python_code_init(void)
{
    static const char *const names[] = {[PYTHON_ROOT] = "{python}",
                                        [PYTHON_STARTUP] = "{startup}",
                                        [PYTHON_COLLECT] = "{gc}",
                                        [PYTHON_SHUTDOWN] = "{shutdown}",
                                        [PYTHON_OTHER_THREADS] = "{other threads}"};
    table_init(&rows, sizeof(Row), 4 * SCRIPT_FUNCTION_LIMIT);
    for (size_t i = PYTHON_ROOT; i < COUNT_OF(names); i++)
        script_functions_find(names[i], "");
}

static Row *find_row(RowKind kind, Addr object)
{
    Key key = {object, 0, kind};
    uint32_t number = table_find(&rows, key);
    if (number == 0 && table_is_full(&rows))
        table_clear(&rows);
    return table_row(&rows, number != 0 ? number : table_add(&rows, key));
}

static char *append_utf8(char *end, uint32_t point)
{
    /* Python decodes a byte of a path that is no UTF-8 to one of these. */
    bool is_byte = point < 0x80 || (point >= 0xdc80 && point <= 0xdcff);
    int more = is_byte ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *end++ = (char)(is_byte ? point : 0xff80U >> more | point >> 6 * more);
    while (more-- > 0)
        *end++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return end;
}

/* Copies as much as fits. */
static void read_text(Addr string, char *text, size_t size)
{
    enum { IS_COMPACT = 0x20, IS_ASCII = 0x40, LONGEST_POINT = 4 };
    *text = '\0';
    if (!readable_pages_hold(string, offsets->ascii_text))
        return;
    uint8_t state = PYTHON_FIELD(uint8_t, string, PYTHON_STRING_STATE);
    size_t width = state >> 2 & 7;
    size_t length = MIN(PYTHON_FIELD(size_t, string, PYTHON_SIZE), size);
    Addr next = string + (state & IS_ASCII ? offsets->ascii_text : offsets->other_text);
    if (!(state & IS_COMPACT) || width > LONGEST_POINT || !is_readable(next, length * width))
        return;
    char *end = text;
    for (; length > 0 && end + LONGEST_POINT < text + size; length--, next += width) {
        uint32_t point = 0;
        copy_bytes(&point, (const void *)next, width);
        end = append_utf8(end, point);
    }
    *end = '\0';
}

typedef struct {
    const uint8_t *next, *end;
    int64_t line;
} LineReader;

static uint8_t take_byte(LineReader *reader)
{
    return reader->next < reader->end ? *reader->next++ : 0;
}

/* Pairs of a size in bytes and a change of line. */
static PythonSpan take_span_of_3_10(LineReader *reader)
{
    uint32_t count = take_byte(reader) / 2U;
    int8_t change = (int8_t)take_byte(reader);
    reader->line += change != INT8_MIN ? change : 0;
    return (PythonSpan){0, count, change != INT8_MIN ? (uint32_t)reader->line : 0};
}

/* In groups of six bits, with the sign in the lowest bit. */
static int64_t take_signed(LineReader *reader)
{
    uint64_t value = 0;
    uint8_t byte = 64;
    for (unsigned shift = 0; byte & 64 && shift < 36; shift += 6)
        value |= (uint64_t)((byte = take_byte(reader)) & 63) << shift;
    return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

/* Only an entry's first byte has its highest bit set. It has the entry's form and size. */
static PythonSpan take_span(LineReader *reader)
{
    enum { ONE_LINE = 10, NO_COLUMNS = 13, NO_LINE = 15 };
    uint8_t first = take_byte(reader);
    int form = first >> 3 & 15;
    if (form >= ONE_LINE && form != NO_LINE)
        reader->line += form < NO_COLUMNS ? form - ONE_LINE : take_signed(reader);
    while (reader->next < reader->end && *reader->next < 0x80)
        reader->next++;
    return (PythonSpan){0, (first & 7U) + 1, form != NO_LINE ? (uint32_t)reader->line : 0};
}

/* Returns the number of spans, and counts the instructions. `spans` may be NULL. */
static size_t list_spans(LineReader reader, PythonSpan *spans, uint32_t *instruction_count)
{
    size_t count = 0;
    PythonSpan last = {0};
    while (reader.next < reader.end) {
        PythonSpan span =
            offsets->minor_version > 10 ? take_span(&reader) : take_span_of_3_10(&reader);
        if (count > 0 && (span.line == last.line || span.count == 0)) {
            last.count += span.count;
        } else {
            last = (PythonSpan){last.start + last.count, span.count, span.line};
            count++;
        }
        if (spans)
            spans[count - 1] = last;
    }
    *instruction_count = last.start + last.count;
    return count;
}

static PythonCode *read_lines(Addr object)
{
    Addr table = PYTHON_FIELD(Addr, object, offsets->name + TO_LINE_TABLE);
    size_t size =
        readable_pages_hold(table, PYTHON_BYTES) ? PYTHON_FIELD(size_t, table, PYTHON_SIZE) : 0;
    const uint8_t *bytes = (const uint8_t *)(table + PYTHON_BYTES);
    LineReader reader = {bytes,
                         bytes + (size < INT32_MAX && is_readable((Addr)bytes, size) ? size : 0),
                         PYTHON_FIELD(int32_t, object, offsets->first_line)};
    uint32_t instruction_count = 0;
    size_t count = list_spans(reader, NULL, &instruction_count);
    PythonCode *code = VG_(malloc)("python", sizeof *code + count * sizeof *code->spans +
                                                 instruction_count * sizeof *code->span_of);
    *code = (PythonCode){.span_of = (uint32_t *)(code->spans + count)};
    list_spans(reader, code->spans, &code->instruction_count);
    for (uint32_t span = 0; span < count; span++)
        for (uint32_t i = 0; i < code->spans[span].count; i++)
            code->span_of[code->spans[span].start + i] = span;
    return code;
}

/* A function's parent has run before it, so the names of later versions can be made up. */
static void note_children(Addr object, uint32_t function, bool is_local)
{
    Addr constants = PYTHON_FIELD(Addr, object, PYTHON_3_10_CONSTANTS);
    if (!readable_pages_hold(constants, PYTHON_3_10_ITEMS))
        return;
    const Addr *items = (const Addr *)(constants + PYTHON_3_10_ITEMS);
    for (size_t i = 0; i < PYTHON_FIELD(size_t, constants, PYTHON_SIZE) &&
                       readable_pages_hold((Addr)&items[i], sizeof *items);
         i++) {
        if (!python_has_type(items[i], python_layout.code_type, PYTHON_SIZE))
            continue;
        Row *child = find_row(ROW_OF_PARENT, items[i]);
        child->parent = function;
        child->is_local = is_local;
    }
}

static void read_name(Addr object, char name[SCRIPT_NAME_SIZE])
{
    char own[SCRIPT_NAME_SIZE];
    read_text(PYTHON_FIELD(Addr, object, offsets->name), own, sizeof own);
    Row child = offsets->minor_version == 10 ? *find_row(ROW_OF_PARENT, object) : (Row){0};
    if (child.parent == 0 || VG_STREQ(own, "<module>"))
        VG_(strcpy)(name, own);
    else
        VG_(snprintf)
    (name, SCRIPT_NAME_SIZE, "%s.%s%s", script_functions_name(child.parent),
     child.is_local ? "<locals>." : "", own);
}

static Addr find_file(Addr object)
{
    return PYTHON_FIELD(Addr, object + offsets->name,
                        (Addr)(offsets->minor_version > 10 ? TO_FILE : TO_FILE_IN_3_10));
}

static __attribute__((noinline)) PythonCode *read_code(Addr object)
{
    char name[SCRIPT_NAME_SIZE];
    char file[VKI_PATH_MAX / 2];
    read_name(object, name);
    read_text(find_file(object), file, sizeof file);
    uint32_t flags = PYTHON_FIELD(uint32_t, object, offsets->flags);
    PythonCode *code = read_lines(object);
    code->makes_generator = flags & MAKES_GENERATOR;
    /* Since 3.13, such code stands between the call of a class and its __init__. */
    code->function = VG_STREQ(file, "__init__") ? 0 : script_functions_find(name, file);
    /* A comprehension has no <locals> of its own. */
    if (offsets->minor_version == 10)
        note_children(object, VG_STREQ(name, "<module>") ? 0 : code->function,
                      flags & IS_FUNCTION &&
                          (!has_suffix(name, ">") || has_suffix(name, "<lambda>")));
    return code;
}

const PythonCode *python_code_find(Addr object)
{
    if (!python_has_type(object, python_layout.code_type, OBJECT_SIZE))
        return NULL;
    const Addr *name = &PYTHON_FIELD(Addr, object, offsets->name);
    uint64_t identity =
        hash_mix(name[0] + PYTHON_FIELD(uint32_t, object, offsets->first_line),
                 find_file(object) + (name[1] << 16) + PYTHON_FIELD(Addr, object, PYTHON_SIZE));
    Row *row = find_row(ROW_OF_CODE, object);
    if (row->code && row->identity == identity)
        return row->code;
    PythonCode *code = read_code(object);
    row = find_row(ROW_OF_CODE, object);
    /* The object that had this address is gone, and so are its frames. */
    VG_(free)(row->code);
    row->identity = identity;
    return row->code = code;
}
