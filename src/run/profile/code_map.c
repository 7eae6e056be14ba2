#include "run/profile/code_map.h"

#include "base/text.h"

#include <inttypes.h>

typedef struct {
    Symbols *symbols; /* or NULL */
    char *path;
} CodeFile;

struct CodeMap {
    Profile *profile;
    GArray *files;       /* of CodeFile; the first stands for no file */
    GHashTable *numbers; /* from a file's inode and path to its place in `files` */
    GHashTable *names;   /* from the address of a text of some Symbols to its StringId */
    CostMap positions;
    CostMap instructions; /* by file and offset: the position */
};

static void clear_file(void *data)
{
    symbols_free(((CodeFile *)data)->symbols);
    g_free(((CodeFile *)data)->path);
}

CodeMap *code_map_new(Profile *profile)
{
    CodeMap *map = g_new(CodeMap, 1);
    *map = (CodeMap){profile, g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CodeFile)), 1),
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .names = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(map->files, clear_file);
    cost_map_init(&map->positions, 1);
    cost_map_init(&map->instructions, 1);
    return map;
}

void code_map_free(CodeMap *map)
{
    g_array_unref(map->files);
    g_hash_table_unref(map->numbers);
    g_hash_table_unref(map->names);
    cost_map_clear(&map->positions);
    cost_map_clear(&map->instructions);
    g_free(map);
}

CodeMapping code_map_open(CodeMap *map, const EngineMapping *mapping, Slice path)
{
    if (path.length == 0)
        return (CodeMapping){0};
    g_autofree char *name = slice_copy(path);
    g_autofree char *identity = g_strdup_printf("%" PRIu64 " %s", mapping->inode, name);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(map->numbers, identity));
    if (number == 0) {
        number = map->files->len;
        CodeFile file = {symbols_open(name, mapping->inode), g_strdup(name)};
        g_array_append_val(map->files, file);
        g_hash_table_insert(map->numbers, g_steal_pointer(&identity), GUINT_TO_POINTER(number));
    }
    return (CodeMapping){number, mapping->start, mapping->offset};
}

const char *code_map_path(const CodeMap *map, CodeMapping mapping)
{
    return mapping.file != 0 ? g_array_index(map->files, CodeFile, mapping.file).path : "???";
}

Symbols *code_map_symbols(const CodeMap *map, CodeMapping mapping)
{
    return g_array_index(map->files, CodeFile, mapping.file).symbols;
}

static StringId add_name(const CodeMap *map, const char *name)
{
    name = text_is_empty(name) ? "???" : name;
    g_autofree char *printable = text_is_printable(name) ? NULL : text_printable(slice_of(name));
    return string_pool_add(map->profile->strings,
                           slice_trim(slice_of(printable ? printable : name)));
}

uint32_t code_map_add_function(CodeMap *map, const char *name, const char *file, const char *object)
{
    FunctionKey key = {.name = add_name(map, name)};
    key.file = add_name(map, file);
    key.object = add_name(map, object);
    return cost_map_insert(&map->profile->functions, (CostKey){.function = key});
}

/* For text that stays where it is. */
static StringId find_name(CodeMap *map, const char *name)
{
    StringId id = GPOINTER_TO_UINT(g_hash_table_lookup(map->names, name));
    if (id == 0)
        g_hash_table_insert(map->names, (void *)name, GUINT_TO_POINTER(id = add_name(map, name)));
    return id;
}

static int32_t add_position(CodeMap *map, const CodeFile *file, uint64_t offset)
{
    SourcePlace places[SOURCE_PLACE_LIMIT];
    places[0] = (SourcePlace){0};
    size_t count = file->symbols ? symbols_find(file->symbols, offset, places) : 1;
    int32_t position = NO_FRAME;
    for (const SourcePlace *place = places; place < places + count; place++) {
        FunctionKey function = {.name = find_name(map, place->function)};
        function.file = find_name(map, place->home);
        function.object = find_name(map, file->path);
        FrameKey key = {position,
                        cost_map_insert(&map->profile->functions, (CostKey){.function = function}),
                        place->file ? find_name(map, place->file) : function.file, place->line};
        position = (int32_t)cost_map_insert(&map->positions, (CostKey){.frame = key});
    }
    return position;
}

int32_t code_map_find(CodeMap *map, CodeMapping mapping, uint64_t address)
{
    uint64_t offset = mapping.file != 0 ? address - mapping.start + mapping.offset : 0;
    uint32_t known = cost_map_count(&map->instructions);
    uint32_t row = cost_map_insert(&map->instructions, (CostKey){.words = {mapping.file, offset}});
    int64_t *position = cost_map_row(&map->instructions, row);
    if (row == known)
        *position = add_position(map, &g_array_index(map->files, CodeFile, mapping.file), offset);
    return (int32_t)*position;
}

FrameKey code_map_position(const CodeMap *map, int32_t position)
{
    return map->positions.keys[position].frame;
}
