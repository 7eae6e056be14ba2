#include "engine/runtimes/node/functions.h"

#include "engine/core/table.h"
#include "engine/core/text.h"
#include "engine/runtimes/node/objects.h"

enum { KNOWN_LIMIT = 1 << 19, SCRIPT_LIMIT = 1 << 16, PATH_SIZE = VKI_PATH_MAX / 2 };
enum { SCRIPT_SOURCE = 8, SCRIPT_NAME = 16, SCRIPT_LINE_OFFSET = 24 };
enum { SCOPE_FLAGS = 8, SCOPE_LOCAL_COUNT = 24, SCOPE_REST = 32 };

typedef struct {
    Key key; /* its address */
    NodeFunction function;
} Known;

typedef struct {
    Key key; /* its address */
    LineStart *starts;
    size_t count;
} Script;

typedef struct {
    uint32_t start, end;
} Span;

typedef enum { ROW_OF_NAME, ROW_OF_PLACE } NamesakeKind;

typedef struct {
    Key key;        /* a hash of the name and file, and where the function starts */
    uint64_t count; /* of those with the name, so far or up to this one */
} Namesake;

static Table known, scripts, namesakes;

void node_functions_init(void)
{
    static const char *const names[] = {
        "{node}",          "{startup}", "{event loop}", "{shutdown}",
        "{other threads}", "{compile}", "{optimise}",   "{gc}"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        script_functions_find(names[i], "");
    table_init(&known, sizeof(Known), KNOWN_LIMIT);
    table_init(&namesakes, sizeof(Namesake), KNOWN_LIMIT);
    table_init(&scripts, sizeof(Script), SCRIPT_LIMIT);
}

void node_functions_forget(void)
{
    for (uint32_t number = 1; number <= scripts.count; number++)
        VG_(free)(((Script *)table_row(&scripts, number))->starts);
    table_clear(&scripts);
    table_clear(&known);
}

/* A module is named by a URL, which may be its whole text. */
static void read_path(Addr script, char path[PATH_SIZE])
{
    v8_read_string(v8_field(script, SCRIPT_NAME), path, PATH_SIZE);
    const char *next = skip_prefix(path, "data:") ? "" : skip_prefix(path, "file://");
    if (!next)
        return;
    for (; *next && *next != '?' && *next != '#'; path++, next++) {
        *path = *next;
        if (*next == '%' && next[1] && next[2]) {
            *path = (char)VG_(strtoll16)((char[]){next[1], next[2], '\0'}, NULL);
            next += 2;
        }
    }
    *path = '\0';
}

static const Script *find_script(Addr address)
{
    Key key = {address, 0, 0};
    uint32_t number = table_find(&scripts, key);
    if (number != 0)
        return table_row(&scripts, number);
    if (table_is_full(&scripts))
        node_functions_forget();
    char path[PATH_SIZE];
    read_path(address, path);
    SourceText text = v8_flat_text(v8_field(address, SCRIPT_SOURCE));
    Script *script = table_row(&scripts, table_add(&scripts, key));
    /* A text that is longer than its file was made from that in memory, as vitest does. */
    struct vg_stat file;
    bool is_made = !sr_isError(VG_(stat)(path, &file)) && (size_t)file.size < text.length;
    script->count = source_lines_find(text, is_made, NULL);
    script->starts = VG_(malloc)("node", (script->count + 1) * sizeof *script->starts);
    source_lines_find(text, is_made, script->starts);
    return script;
}

static uint32_t find_line(Addr address, uint32_t offset)
{
    const Script *script = find_script(address);
    int64_t line = source_lines_at(script->starts, script->count, offset);
    return line != 0
               ? (uint32_t)MAX(line + v8_small_integer(v8_field(address, SCRIPT_LINE_OFFSET)), 0)
               : 0;
}

/*
 * A function's ScopeInfo has the names of its variables or a table of them, a word for each, its
 * own name, and the name that V8 infers from where it stands. Returns where its text lies.
 */
static Span read_scope(Addr scope, char name[SCRIPT_NAME_SIZE])
{
    enum { HAS_NAME = 0x3000, HAS_INFERRED_NAME = 0x4000, MOST_LISTED = 74, PAIR = 16 };
    bool is_new = v8_layout.scope_starts_with_positions;
    Addr flags = v8_field(scope, SCOPE_FLAGS) >> (is_new ? 0 : 32);
    size_t locals = v8_field(scope, SCOPE_LOCAL_COUNT) >> 32;
    size_t next = (size_t)(is_new ? SCOPE_REST + PAIR : SCOPE_REST) +
                  (locals + (locals <= MOST_LISTED ? locals : 1)) * sizeof(Addr);
    if (flags & HAS_NAME) {
        v8_read_string(v8_field(scope, next), name, SCRIPT_NAME_SIZE);
        next += PAIR;
    }
    if (flags & HAS_INFERRED_NAME) {
        if (!*name)
            v8_read_string(v8_field(scope, next), name, SCRIPT_NAME_SIZE);
        next += sizeof(Addr);
    }
    next = is_new ? SCOPE_REST : next;
    return (Span){(uint32_t)v8_small_integer(v8_field(scope, next)),
                  (uint32_t)v8_small_integer(v8_field(scope, next + sizeof(Addr)))};
}

/* V8 names a method without its class. The second of a name and file to run gets #2. */
static void add_number(char name[SCRIPT_NAME_SIZE], const char *path, uint32_t start)
{
    size_t length = VG_(strlen)(name);
    uint64_t hash = hash_bytes(hash_bytes(0, name, length), path, VG_(strlen)(path));
    if (namesakes.count + 2 >= namesakes.limit)
        return;
    Namesake *all =
        table_row(&namesakes, table_find_or_add(&namesakes, (Key){hash, 0, ROW_OF_NAME}));
    Namesake *own =
        table_row(&namesakes, table_find_or_add(&namesakes, (Key){hash, start, ROW_OF_PLACE}));
    own->count = own->count != 0 ? own->count : ++all->count;
    if (own->count > 1)
        VG_(snprintf)(name + length, (Int)(SCRIPT_NAME_SIZE - length), "#%u", (UInt)own->count);
}

static __attribute__((noinline)) NodeFunction read_function(Addr shared)
{
    Addr script = v8_field(shared, v8_layout.script);
    Addr scope = v8_field(shared, v8_layout.scope);
    if (v8_type(shared) != v8_layout.shared_type || v8_type(script) != v8_layout.script_type ||
        v8_type(scope) != v8_layout.scope_type)
        return (NodeFunction){0};
    char path[PATH_SIZE];
    char name[SCRIPT_NAME_SIZE] = "";
    read_path(script, path);
    bool is_whole_script = (uint32_t)v8_field(shared, v8_layout.literal_id) == 0;
    Span span = is_whole_script ? (Span){0} : read_scope(scope, name);
    if (!*name && span.start == 0 && *path)
        VG_(snprintf)(name, sizeof name, "{file:%s}", file_name_of(path));
    else if (!*name)
        VG_(strcpy)(name, span.start != 0 ? "{anonymous}" : "{eval}");
    else if (*path)
        add_number(name, path, span.start);
    return (NodeFunction){script_functions_find(name, path), find_line(script, span.start),
                          span.start != 0 ? find_line(script, span.end - 1) : 0};
}

NodeFunction node_functions_find(Addr shared)
{
    Key key = {shared, 0, 0};
    uint32_t number = table_find(&known, key);
    if (number != 0)
        return ((const Known *)table_row(&known, number))->function;
    NodeFunction function = read_function(shared);
    if (table_is_full(&known))
        node_functions_forget();
    return ((Known *)table_row(&known, table_add(&known, key)))->function = function;
}

NodeLine node_functions_find_at(Addr shared, uint32_t offset)
{
    uint32_t function = node_functions_find(shared).number;
    return (NodeLine){function,
                      function != 0 ? find_line(v8_field(shared, v8_layout.script), offset) : 0};
}
