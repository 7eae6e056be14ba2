#include "run/profile/symbols.h"

#include "base/file.h"
#include "base/regex.h"
#include "engine/protocol.h"
#include "model/profile/function_pattern.h"
#include "run/profile/address_ranges.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <zlib.h>

typedef struct {
    uint64_t start, end;
    const char *symbol;      /* NULL if only the tables for unwinding know of it */
    const char *name, *home; /* once they have been needed */
} Function;

struct Symbols {
    Dwfl *session;
    Dwfl_Module *module;
    GArray *segments;                                  /* of GElf_Phdr, at the module's addresses */
    GArray *functions, *function_ranges, *stub_ranges; /* NULL until they are needed */
    DebugInfo *debug_info;                             /* likewise */
    GStringChunk *strings;
    bool ignores_debug_info;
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

static Elf *elf_of(const Symbols *symbols, GElf_Addr *bias)
{
    return dwfl_module_getelf(symbols->module, bias);
}

static void list_segments(Symbols *symbols)
{
    GElf_Addr bias = 0;
    Elf *elf = elf_of(symbols, &bias);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        segment.p_vaddr += bias;
        g_array_append_val(symbols->segments, segment);
    }
}

Symbols *symbols_open(const char *path, uint64_t inode)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    /*
     * Debian's valgrind brings their debug files. Their lines would be most of a large profile, and
     * they take longer to unpack than a short program runs.
     */
    static FixedRegex c_library = {.pattern = "^(?:/usr)?/lib.*/(?:libc|libm|ld-linux[^/]*)\\.so"};
    Descriptor file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_ino != inode) {
        descriptor_close(&file);
        return NULL;
    }
    Symbols *symbols = g_new(Symbols, 1);
    *symbols = (Symbols){.session = dwfl_begin(&callbacks),
                         .segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr)),
                         .strings = g_string_chunk_new(4096),
                         .ignores_debug_info = regex_matches(&c_library, slice_of(path), NULL)};
    symbols->module = dwfl_report_elf(symbols->session, path, path, file, 0, true);
    dwfl_report_end(symbols->session, NULL, NULL);
    if (!symbols->module) {
        descriptor_close(&file);
        g_clear_pointer(&symbols, symbols_free);
    } else {
        list_segments(symbols);
    }
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    if (!symbols)
        return;
    debug_info_free(symbols->debug_info);
    dwfl_end(symbols->session);
    g_array_unref(symbols->segments);
    g_clear_pointer(&symbols->functions, g_array_unref);
    g_clear_pointer(&symbols->function_ranges, g_array_unref);
    g_clear_pointer(&symbols->stub_ranges, g_array_unref);
    g_string_chunk_free(symbols->strings);
    g_free(symbols);
}

static Slice bytes_of(const Symbols *symbols)
{
    GElf_Addr bias = 0;
    Slice bytes = {NULL, 0};
    bytes.start = elf_rawfile(elf_of(symbols, &bias), &bytes.length);
    return bytes.start ? bytes : slice_of("");
}

static bool convert(const Symbols *symbols, bool is_address, uint64_t from, uint64_t *to)
{
    for (size_t i = 0; i < symbols->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(symbols->segments, GElf_Phdr, i);
        uint64_t within = from - (is_address ? segment->p_vaddr : segment->p_offset);
        *to = within + (is_address ? segment->p_offset : segment->p_vaddr);
        if (segment->p_type == PT_LOAD && within < segment->p_filesz)
            return true;
    }
    return false;
}

/* False if no part of the file is loaded at that address. */
static bool find_offset(const Symbols *symbols, uint64_t address, uint64_t *offset)
{
    return convert(symbols, true, address, offset);
}

/* NULL for one that the file does not define. */
static const char *read_symbol(const Symbols *symbols, int index, GElf_Sym *symbol)
{
    GElf_Addr start = 0;
    GElf_Word section = SHN_UNDEF;
    const char *name =
        dwfl_module_getsym_info(symbols->module, index, symbol, &start, &section, NULL, NULL);
    symbol->st_value = start;
    return name && *name && section != SHN_UNDEF && symbol->st_size > 0 &&
                   GELF_ST_TYPE(symbol->st_info) != STT_TLS
               ? name
               : NULL;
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

/* Of functions with one start, the best comes first. */
static int compare_functions(const void *left, const void *right)
{
    const Function *a = left;
    const Function *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->symbol && b->symbol ? compare_names(a->symbol, b->symbol) : !a->symbol - !b->symbol;
}

/* Even a stripped file lists its functions in .eh_frame_hdr, which every linker encodes alike. */
static void add_unnamed_functions(Symbols *symbols, const GElf_Phdr *segment)
{
    static const char usual_start[] = {1, 0x1b, 0x03, 0x3b};
    enum { HEADER_SIZE = 12, ENTRY_SIZE = 8 };
    Slice file = bytes_of(symbols);
    if (segment->p_offset > file.length || segment->p_filesz > file.length - segment->p_offset ||
        segment->p_filesz < HEADER_SIZE ||
        memcmp(file.start + segment->p_offset, usual_start, sizeof usual_start) != 0)
        return;
    for (size_t place = HEADER_SIZE; place + ENTRY_SIZE <= segment->p_filesz; place += ENTRY_SIZE) {
        int32_t distance = 0;
        memcpy(&distance, file.start + segment->p_offset + place, sizeof distance);
        Function function = {.start = segment->p_vaddr + (uint64_t)distance};
        if (!address_ranges_find(symbols->stub_ranges, function.start))
            g_array_append_val(symbols->functions, function);
    }
}

static void list_stubs(Symbols *symbols)
{
    GElf_Addr bias = 0;
    Elf *elf = elf_of(symbols, &bias);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    symbols->stub_ranges = address_ranges_new();
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && (g_str_has_prefix(name, ".plt") || strcmp(name, ".iplt") == 0))
            address_ranges_add(symbols->stub_ranges, header.sh_addr + bias,
                               header.sh_addr + bias + header.sh_size, 0);
    }
    address_ranges_sort(symbols->stub_ranges);
}

/* A function with no symbol reaches up to the next. */
static void index_functions(Symbols *symbols)
{
    GArray *functions = symbols->functions;
    g_array_sort(functions, compare_functions);
    symbols->function_ranges = address_ranges_new();
    uint64_t covered = 0;
    for (size_t i = 0; i < functions->len; i++) {
        Function *function = &g_array_index(functions, Function, i);
        if ((i > 0 && function[-1].start == function->start) ||
            (!function->symbol && function->start < covered))
            continue;
        if (!function->symbol)
            function->end = i + 1 < functions->len ? function[1].start : UINT64_MAX;
        covered = MAX(covered, function->end);
        address_ranges_add(symbols->function_ranges, function->start, function->end, i);
    }
    address_ranges_sort(symbols->function_ranges);
}

static void load_functions(Symbols *symbols)
{
    if (symbols->functions)
        return;
    list_stubs(symbols);
    symbols->functions = g_array_new(FALSE, FALSE, sizeof(Function));
    for (int i = dwfl_module_getsymtab(symbols->module); i-- > 0;) {
        GElf_Sym symbol = {0};
        Function function = {.symbol = read_symbol(symbols, i, &symbol)};
        function.start = symbol.st_value;
        function.end = symbol.st_value + symbol.st_size;
        if (function.symbol && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT)
            g_array_append_val(symbols->functions, function);
    }
    for (size_t i = 0; i < symbols->segments->len; i++)
        if (g_array_index(symbols->segments, GElf_Phdr, i).p_type == PT_GNU_EH_FRAME)
            add_unnamed_functions(symbols, &g_array_index(symbols->segments, GElf_Phdr, i));
    index_functions(symbols);
}

/* The compiler moves a function's rare paths to NAME.cold. Returns the length of NAME. */
static size_t length_without_cold(const char *symbol)
{
    const char *suffix = strstr(symbol, ".cold");
    return suffix && strchr(".", suffix[strlen(".cold")]) ? (size_t)(suffix - symbol)
                                                          : strlen(symbol);
}

/* These are valgrind's names for libc's start-up, and for a function that replaces another. */
static char *name_function(const Function *function)
{
    static FixedRegex start_up = {.pattern = "^(?:_start|__libc_start_(?:call_)?main)\\z"};
    static FixedRegex replacement = {.pattern = "^_vg[rw]\\d{5}ZU_[^_]+_(.+)"};
    RegexMatch match;
    if (!function->symbol)
        return g_strdup_printf("0x%016" PRIx64, function->start);
    if (regex_matches(&start_up, slice_of(function->symbol), NULL))
        return g_strdup("(below main)");
    if (regex_matches(&replacement, slice_of(function->symbol), &match))
        return slice_copy(match.groups[1]);
    g_autofree char *symbol = g_strndup(function->symbol, length_without_cold(function->symbol));
    return symbol_demangle(symbol);
}

static uint32_t match_patterns(const Function *function, char *const *patterns)
{
    g_autofree char *name = *patterns ? name_function(function) : NULL;
    uint32_t bits = 0;
    for (size_t i = 0; patterns[i]; i++)
        bits |= (uint32_t)function_pattern_matches(patterns[i], name) << i;
    return bits;
}

GArray *symbols_list_functions(Symbols *symbols, char *const *patterns)
{
    load_functions(symbols);
    GArray *offsets = g_array_new(FALSE, FALSE, sizeof(EngineFunction));
    bool has_lines = symbols_debug_info(symbols) != NULL;
    for (size_t i = 0; i < symbols->function_ranges->len; i++) {
        const Function *function =
            &g_array_index(symbols->functions, Function,
                           g_array_index(symbols->function_ranges, AddressRange, i).item);
        uint64_t offset = 0;
        if ((!function->symbol || !function->symbol[length_without_cold(function->symbol)]) &&
            find_offset(symbols, function->start, &offset) && offset <= UINT32_MAX)
            g_array_append_vals(
                offsets,
                &(EngineFunction){
                    (uint32_t)offset,
                    has_lines ? 0 : (uint32_t)MIN(function->end - function->start, UINT32_MAX),
                    match_patterns(function, patterns)},
                1);
    }
    return offsets;
}

size_t symbols_find(Symbols *symbols, uint64_t offset, SourcePlace places[SOURCE_PLACE_LIMIT])
{
    uint64_t address = 0;
    places[0] = (SourcePlace){0};
    if (!convert(symbols, false, offset, &address))
        return 1;
    load_functions(symbols);
    if (address_ranges_find(symbols->stub_ranges, address))
        return 0;
    DebugInfo *debug_info = symbols_debug_info(symbols);
    const AddressRange *range = address_ranges_find(symbols->function_ranges, address);
    Function *function = range ? &g_array_index(symbols->functions, Function, range->item) : NULL;
    if (function && !function->name) {
        g_autofree char *name = name_function(function);
        function->name = g_string_chunk_insert(symbols->strings, name);
        if (debug_info)
            debug_info_find(debug_info, function->start, places);
        function->home = places[0].home ? places[0].home : places[0].file;
    }
    places[0] = (SourcePlace){0};
    size_t count = debug_info ? debug_info_find(debug_info, address, places) : 1;
    places[0].function = function ? function->name : NULL;
    places[0].home = function ? function->home : places[0].file;
    return count;
}

DebugInfo *symbols_debug_info(Symbols *symbols)
{
    Dwarf_Addr bias = 0;
    if (symbols->ignores_debug_info || !dwfl_module_getdwarf(symbols->module, &bias))
        return NULL;
    if (!symbols->debug_info)
        symbols->debug_info = debug_info_new(symbols->module);
    return symbols->debug_info;
}

uint64_t symbols_code_address(const Symbols *symbols, uint64_t offset)
{
    uint64_t address = 0;
    return convert(symbols, false, offset, &address) ? address : 0;
}

static int compare_variables(const void *left, const void *right)
{
    const VariableSymbol *a = left;
    const VariableSymbol *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return -compare_names(a->symbol, b->symbol);
}

GArray *symbols_list_variables(Symbols *symbols, VariableSymbol *whole)
{
    uint64_t code_bias = 0;
    for (size_t i = symbols->segments->len; i-- > 0;) {
        const GElf_Phdr *segment = &g_array_index(symbols->segments, GElf_Phdr, i);
        if (segment->p_type != PT_LOAD)
            continue;
        code_bias = segment->p_flags & PF_X ? segment->p_vaddr - segment->p_offset : code_bias;
        whole->size = MAX(whole->address + whole->size, segment->p_vaddr + segment->p_memsz) -
                      segment->p_vaddr;
        whole->address = segment->p_vaddr;
    }
    whole->place = (int64_t)(whole->address - code_bias);
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(VariableSymbol));
    for (int i = dwfl_module_getsymtab(symbols->module); i-- > 0;) {
        GElf_Sym symbol = {0};
        const char *name = read_symbol(symbols, i, &symbol);
        VariableSymbol variable = {name, symbol.st_value, symbol.st_size,
                                   (int64_t)(symbol.st_value - code_bias)};
        if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT)
            g_array_append_val(variables, variable);
    }
    g_array_sort(variables, compare_variables);
    return variables;
}
