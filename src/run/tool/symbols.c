#include "run/tool/symbols.h"

#include "base/file.h"
#include "base/regex.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zlib.h>

/* A function, or a part of a compilation unit. */
typedef struct {
    uint64_t start, end;
    const char *symbol;
    const char *function; /* the readable form, once it has been needed */
    Dwarf_Die *unit;
} Range;

struct Symbols {
    Dwfl *session;
    Dwfl_Module *module;
    GArray *functions, *units; /* of Range, sorted; NULL until they are needed */
    Dwarf_Addr unit_bias;
    GHashTable *paths; /* from libdw's own string for a source file to its whole path */
    GStringChunk *strings;
};

static Descriptor open_if_checksum_is(const char *path, GElf_Word checksum)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file || crc32_z(0, (const Bytef *)g_mapped_file_get_contents(file),
                         g_mapped_file_get_length(file)) != checksum)
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* As libdw's standard search, but that would also ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    Descriptor file =
        dwfl_build_id_find_debuginfo(module, data, name, base, path, link, checksum, found);
    g_autofree char *folder = g_path_get_dirname(path ? path : "");
    static const char *const places[][2] = {{"/", ""}, {"/", ".debug"}, {"/usr/lib/debug", ""}};
    for (size_t i = 0; file < 0 && link && checksum && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *candidate =
            g_build_filename(places[i][0], folder, places[i][1], link, NULL);
        file = open_if_checksum_is(candidate, checksum);
    }
    return file;
}

Symbols *symbols_open(const char *path, uint64_t inode)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    Descriptor file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_ino != inode) {
        descriptor_close(&file);
        return NULL;
    }
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){.session = dwfl_begin(&callbacks),
                         .paths = g_hash_table_new(NULL, NULL),
                         .strings = g_string_chunk_new(4096)};
    symbols->module = dwfl_report_elf(symbols->session, path, path, file, 0, true);
    dwfl_report_end(symbols->session, NULL, NULL);
    if (!symbols->module) {
        descriptor_close(&file);
        g_clear_pointer(&symbols, symbols_free);
    }
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    dwfl_end(symbols->session);
    g_clear_pointer(&symbols->functions, g_array_unref);
    g_clear_pointer(&symbols->units, g_array_unref);
    g_hash_table_unref(symbols->paths);
    g_string_chunk_free(symbols->strings);
    g_free(symbols);
}

/* Of a function's names, valgrind takes the shortest, then one with a version, then the first. */
static int compare_names(const char *a, const char *b)
{
    size_t a_length = strcspn(a, "@");
    size_t b_length = strcspn(b, "@");
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    if (!a[a_length] != !b[b_length])
        return a[a_length] ? -1 : 1;
    return strcmp(a, b);
}

/* Of ranges with one start, the best comes last. */
static int compare_ranges(const void *left, const void *right)
{
    const Range *a = left;
    const Range *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->symbol ? compare_names(b->symbol, a->symbol) : (a->end > b->end) - (a->end < b->end);
}

static GArray *list_functions(Dwfl_Module *module)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Range));
    for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);
        if (name && *name && section != SHN_UNDEF && symbol.st_size > 0 &&
            GELF_ST_TYPE(symbol.st_info) != STT_TLS)
            g_array_append_vals(functions, &(Range){start, start + symbol.st_size, .symbol = name},
                                1);
    }
    g_array_sort(functions, compare_ranges);
    return functions;
}

/* libdw would find a unit through .debug_aranges, which clang does not write. */
static GArray *list_units(Dwfl_Module *module, Dwarf_Addr *bias)
{
    GArray *units = g_array_new(FALSE, FALSE, sizeof(Range));
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));) {
        Dwarf_Addr base = 0;
        Range range = {.unit = unit};
        for (ptrdiff_t next = 0;
             (next = dwarf_ranges(unit, next, &base, &range.start, &range.end)) > 0;)
            if (range.start != 0 && range.start < range.end)
                g_array_append_val(units, range);
    }
    g_array_sort(units, compare_ranges);
    return units;
}

static Range *find_range(GArray *ranges, uint64_t address)
{
    size_t low = 0;
    for (size_t high = ranges->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(ranges, Range, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    Range *range = low > 0 ? &g_array_index(ranges, Range, low - 1) : NULL;
    return range && address < range->end ? range : NULL;
}

/* These are valgrind's names for libc's start-up, and for a function that replaces another. */
static const char *readable_name(Symbols *symbols, const char *symbol)
{
    static FixedRegex start_up = {.pattern = "^(?:_start|__libc_start_(?:call_)?main)\\z"};
    static FixedRegex replacement = {.pattern = "^_vg[rw]\\d{5}ZU_[^_]+_(.+)"};
    RegexMatch match;
    if (regex_matches(&start_up, slice_of(symbol), NULL))
        return "(below main)";
    if (regex_matches(&replacement, slice_of(symbol), &match))
        return match.groups[1].start;
    g_autofree char *demangled = cplus_demangle(symbol, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS);
    return demangled ? g_string_chunk_insert(symbols->strings, demangled) : symbol;
}

static const char *whole_path(Symbols *symbols, Dwarf_Die *unit, const char *file)
{
    char *path = g_hash_table_lookup(symbols->paths, file);
    if (path)
        return path;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *joined =
        folder && !g_path_is_absolute(file) ? g_build_filename(folder, file, NULL) : NULL;
    path = g_string_chunk_insert_const(symbols->strings, joined ? joined : file);
    g_hash_table_insert(symbols->paths, (void *)file, path);
    return path;
}

static bool find_address(Dwfl_Module *module, uint64_t offset, uint64_t *address)
{
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        *address = offset - segment.p_offset + segment.p_vaddr + bias;
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return true;
    }
    return false;
}

SourcePlace symbols_find(Symbols *symbols, uint64_t offset)
{
    SourcePlace place = {0};
    uint64_t address = 0;
    if (!find_address(symbols->module, offset, &address))
        return place;
    if (!symbols->functions) {
        symbols->functions = list_functions(symbols->module);
        symbols->units = list_units(symbols->module, &symbols->unit_bias);
    }
    Range *function = find_range(symbols->functions, address);
    if (function && !function->function)
        function->function = readable_name(symbols, function->symbol);
    place.function = function ? function->function : NULL;

    address -= symbols->unit_bias;
    const Range *range = find_range(symbols->units, address);
    Dwarf_Line *line = range ? dwarf_getsrc_die(range->unit, address) : NULL;
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number = 0;
    if (file && dwarf_lineno(line, &number) == 0) {
        place.file = whole_path(symbols, range->unit, file);
        place.line = (uint32_t)MAX(number, 0);
    }
    return place;
}
