#include "run/profile/debug_info.h"

#include "base/demangle.h"
#include "run/profile/address_ranges.h"

#include <dwarf.h>
#include <stdbool.h>

/* A function, or a call that is inlined. */
typedef struct {
    Dwarf_Die die;
    int32_t caller; /* its index, or -1 for a function */
    bool is_read;
    SourcePlace call; /* its name and home, and the line of the caller that calls it */
} Scope;

typedef struct {
    Dwarf_Die *die;
    GArray *scopes, *ranges; /* NULL until they are needed */
} Unit;

struct DebugInfo {
    GArray *units, *ranges;
    Dwarf_Addr bias;
    GHashTable *paths; /* from libdw's own string for a source file to its whole path */
    GStringChunk *strings;
    Dwfl_Module *module;
    GHashTable *variables, *structs; /* of Dwarf_Die, by address and by name; NULL until needed */
};

/* The linker leaves code that it has dropped at address 0. */
static bool add_ranges(GArray *ranges, Dwarf_Die *die, size_t item)
{
    size_t count = ranges->len;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start != 0)
            address_ranges_add(ranges, start, end, item);
    return ranges->len > count;
}

static void clear_unit(void *data)
{
    Unit *unit = data;
    g_clear_pointer(&unit->scopes, g_array_unref);
    g_clear_pointer(&unit->ranges, g_array_unref);
}

/* libdw would find a unit through .debug_aranges, which clang does not write. */
DebugInfo *debug_info_new(Dwfl_Module *module)
{
    DebugInfo *info = g_new(DebugInfo, 1);
    *info = (DebugInfo){g_array_new(FALSE, FALSE, sizeof(Unit)),
                        address_ranges_new(),
                        0,
                        g_hash_table_new(NULL, NULL),
                        g_string_chunk_new(4096),
                        .module = module};
    g_array_set_clear_func(info->units, clear_unit);
    for (Unit unit = {0}; (unit.die = dwfl_module_nextcu(module, unit.die, &info->bias));)
        if (add_ranges(info->ranges, unit.die, info->units->len))
            g_array_append_val(info->units, unit);
    address_ranges_sort(info->ranges);
    return info;
}

void debug_info_free(DebugInfo *info)
{
    if (!info)
        return;
    g_array_unref(info->units);
    g_array_unref(info->ranges);
    g_hash_table_unref(info->paths);
    g_clear_pointer(&info->variables, g_hash_table_unref);
    g_clear_pointer(&info->structs, g_hash_table_unref);
    g_string_chunk_free(info->strings);
    g_free(info);
}

static void list_scopes(Unit *unit, Dwarf_Die *parent, int32_t caller, int depth)
{
    enum { DEEPEST = 400 };
    Dwarf_Die die;
    for (int result = dwarf_child(parent, &die); result == 0 && depth < DEEPEST;
         result = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool is_inlined = tag == DW_TAG_inlined_subroutine && caller >= 0;
        if ((is_inlined || tag == DW_TAG_subprogram) &&
            add_ranges(unit->ranges, &die, unit->scopes->len)) {
            Scope scope = {die, is_inlined ? caller : -1, false, {0}};
            g_array_append_val(unit->scopes, scope);
            list_scopes(unit, &die, (int32_t)unit->scopes->len - 1, depth + 1);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
                   tag == DW_TAG_catch_block) {
            list_scopes(unit, &die, caller, depth + 1);
        } else if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
                   tag == DW_TAG_structure_type || tag == DW_TAG_class_type) {
            list_scopes(unit, &die, -1, depth + 1);
        }
    }
}

static const char *whole_path(DebugInfo *info, Dwarf_Die *unit, const char *file)
{
    char *path = file ? g_hash_table_lookup(info->paths, file) : NULL;
    if (path || !file)
        return path;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *joined =
        folder && !g_path_is_absolute(file) ? g_build_filename(folder, file, NULL) : NULL;
    path = g_string_chunk_insert_const(info->strings, joined ? joined : file);
    g_hash_table_insert(info->paths, (void *)file, path);
    return path;
}

/* The attribute may come from another unit, which has its own list of files. */
static const char *read_file(DebugInfo *info, Dwarf_Attribute *attribute)
{
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(attribute, &index) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return whole_path(info, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

char *symbol_demangle(const char *symbol)
{
    char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS);
    return demangled ? demangled : g_strdup(symbol);
}

static SourcePlace read_scope(DebugInfo *info, Scope *scope)
{
    if (scope->is_read)
        return scope->call;
    scope->is_read = true;
    Dwarf_Attribute attribute;
    scope->call.home =
        read_file(info, dwarf_attr_integrate(&scope->die, DW_AT_decl_file, &attribute));
    if (scope->caller < 0)
        return scope->call;
    const char *symbol =
        dwarf_formstring(dwarf_attr_integrate(&scope->die, DW_AT_linkage_name, &attribute));
    g_autofree char *name = symbol ? symbol_demangle(symbol) : g_strdup(dwarf_diename(&scope->die));
    scope->call.function = name ? g_string_chunk_insert_const(info->strings, name) : NULL;
    scope->call.file = read_file(info, dwarf_attr(&scope->die, DW_AT_call_file, &attribute));
    Dwarf_Word line = 0;
    dwarf_formudata(dwarf_attr(&scope->die, DW_AT_call_line, &attribute), &line);
    scope->call.line = (uint32_t)line;
    return scope->call;
}

static SourcePlace find_line(DebugInfo *info, const Unit *unit, uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit->die, address);
    int number = 0;
    if (!line || dwarf_lineno(line, &number) != 0)
        return (SourcePlace){0};
    return (SourcePlace){.file = whole_path(info, unit->die, dwarf_linesrc(line, NULL, NULL)),
                         .line = (uint32_t)MAX(number, 0)};
}

static int32_t find_scope(Unit *unit, uint64_t address)
{
    if (!unit->scopes) {
        unit->scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
        unit->ranges = address_ranges_new();
        list_scopes(unit, unit->die, -1, 0);
        address_ranges_sort(unit->ranges);
    }
    const AddressRange *range = address_ranges_find(unit->ranges, address);
    return range ? (int32_t)range->item : -1;
}

size_t debug_info_find(DebugInfo *info, uint64_t address, SourcePlace places[SOURCE_PLACE_LIMIT])
{
    const AddressRange *range = address_ranges_find(info->ranges, address -= info->bias);
    Unit *unit = range ? &g_array_index(info->units, Unit, range->item) : NULL;
    SourcePlace place = places[0] = unit ? find_line(info, unit, address) : (SourcePlace){0};
    int32_t innermost = unit ? find_scope(unit, address) : -1;
    size_t depth = 0;
    for (int32_t index = innermost; index >= 0;
         index = g_array_index(unit->scopes, Scope, index).caller)
        depth++;
    size_t count = CLAMP(depth, 1, SOURCE_PLACE_LIMIT);
    for (int32_t index = innermost; index >= 0;
         index = g_array_index(unit->scopes, Scope, index).caller) {
        Scope *scope = &g_array_index(unit->scopes, Scope, index);
        /* GCC's lambdas and Go's inlined functions do not say where they are defined. */
        if (!read_scope(info, scope).home)
            scope->call.home = place.file;
        SourcePlace call = scope->call;
        if (--depth < count)
            places[depth] = (SourcePlace){call.function, call.home, place.file, place.line};
        place = call;
    }
    return count;
}

size_t debug_info_find_scopes(DebugInfo *info, uint64_t *address,
                              Dwarf_Die scopes[SOURCE_PLACE_LIMIT])
{
    const AddressRange *range = address_ranges_find(info->ranges, *address -= info->bias);
    Unit *unit = range ? &g_array_index(info->units, Unit, range->item) : NULL;
    size_t count = 0;
    for (int32_t index = unit ? find_scope(unit, *address) : -1;
         index >= 0 && count < SOURCE_PLACE_LIMIT;
         index = g_array_index(unit->scopes, Scope, index).caller)
        scopes[count++] = g_array_index(unit->scopes, Scope, index).die;
    return count;
}

SourcePlace debug_info_find_declaration(DebugInfo *info, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    int line = 0;
    dwarf_decl_line(die, &line);
    return (SourcePlace){
        .file = read_file(info, dwarf_attr_integrate(die, DW_AT_decl_file, &attribute)),
        .line = (uint32_t)MAX(line, 0)};
}

/* 0 for a variable that has no fixed one. */
static uint64_t read_address(Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Attribute indexed;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    Dwarf_Addr address = 0;
    if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &attribute), &steps, &count) != 0 ||
        count != 1)
        return 0;
    if (steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&attribute, steps, &indexed) == 0)
        dwarf_formaddr(&indexed, &address);
    return steps->atom == DW_OP_addr ? steps->number : address;
}

static void index_children(DebugInfo *info, Dwarf_Die *parent, int depth)
{
    enum { DEEPEST = 32 };
    Dwarf_Die die;
    for (int result = dwarf_child(parent, &die); result == 0 && depth < DEEPEST;
         result = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        uint64_t address = tag == DW_TAG_variable ? read_address(&die) : 0;
        if (address != 0)
            g_hash_table_insert(info->variables, GSIZE_TO_POINTER(address),
                                g_memdup2(&die, sizeof die));
        else if ((tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
                 dwarf_bytesize(&die) > 0 && dwarf_diename(&die))
            g_hash_table_insert(info->structs, (void *)dwarf_diename(&die),
                                g_memdup2(&die, sizeof die));
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_lexical_block)
            index_children(info, &die, depth + 1);
    }
}

static void index_definitions(DebugInfo *info)
{
    if (info->variables)
        return;
    info->variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    info->structs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(info->module, unit, &info->bias));)
        index_children(info, unit, 0);
}

Dwarf_Die *debug_info_find_variable(DebugInfo *info, uint64_t address)
{
    index_definitions(info);
    return g_hash_table_lookup(info->variables, GSIZE_TO_POINTER(address - info->bias));
}

Dwarf_Die *debug_info_find_struct(DebugInfo *info, const char *name)
{
    index_definitions(info);
    return g_hash_table_lookup(info->structs, name);
}
