#include "engine/core/symbols.h"

#include "engine/core/text.h"

#include <elf.h>

#define GO_SECTION ".go.buildinfo"

#define RUST_FUNCTION "rust_eh_personality"

enum { START_SIZE = 4, LIST_BITS = 12 };

/* Names that start alike form a list. It holds their numbers plus 1, and ends in 0. */
static struct {
    const char *names[SYMBOL_LIMIT];
    uint8_t first[1 << LIST_BITS], next[SYMBOL_LIMIT];
    size_t count;
} wanted;

INLINE uint8_t *list_of(const char *name)
{
    uint32_t start = 0;
    for (size_t i = 0; i < START_SIZE && name[i] && name[i] != '@'; i++)
        start = start << 8 | (uint8_t)name[i];
    return &wanted.first[start * UINT32_C(0x61c88647) >> (32 - LIST_BITS)];
}

size_t symbols_want(const char *name)
{
    const char *star = VG_(strchr)(name, '*');
    tl_assert(wanted.count < SYMBOL_LIMIT && (!star || star - name >= START_SIZE));
    wanted.names[wanted.count] = name;
    if (*name) {
        wanted.next[wanted.count] = *list_of(name);
        *list_of(name) = (uint8_t)(wanted.count + 1);
    }
    return wanted.count++;
}

Symbol symbols_find(const Symbols *symbols, const char *name)
{
    size_t number = 0;
    while (number < wanted.count && !VG_STREQ(wanted.names[number], name))
        number++;
    tl_assert(number < wanted.count);
    return symbols->found[number];
}

typedef struct {
    int descriptor;
    uint64_t size;
    const Elf64_Shdr *sections;
    size_t section_count;
} File;

/* With a zero byte after it. NULL if the file ends before. */
static void *read_part(const File *file, uint64_t offset, uint64_t size)
{
    if (size > MIN(file->size, INT32_MAX))
        return NULL;
    char *bytes = VG_(malloc)("symbols", size + 1);
    SysRes result = VG_(pread)(file->descriptor, bytes, (Int)size, (OffT)offset);
    bytes[size] = '\0';
    if (!sr_isError(result) && sr_Res(result) == size)
        return bytes;
    VG_(free)(bytes);
    return NULL;
}

/* A replacement is named like _vgr00000ZU_LIBRARY_function, with NONE for the program itself. */
static void note_request(const char *name, Symbols *symbols)
{
    enum { LIBRARY_START = sizeof "_vgr00000ZU_" - 1 };
    bool is_replacement = (name[3] == 'r' || name[3] == 'w') && VG_(strlen)(name) > LIBRARY_START &&
                          name[LIBRARY_START - 3] == 'Z';
    symbols->talks_to_valgrind |= is_replacement || name[3] == 'n';
    symbols->replaces_in_libraries |= is_replacement && !skip_prefix(name + LIBRARY_START, "NONE_");
}

/* A name with a dot is of a part that the compiler has set apart. One with @ has a version. */
INLINE bool matches(const char *pattern, const char *name)
{
    for (; *pattern && *name == *pattern; name++)
        pattern++;
    return *pattern ? *pattern == '*' && !pattern[1] && !VG_(strchr)(name, '.')
                    : *name == '\0' || *name == '@';
}

static void note_symbol(const char *name, Symbol symbol, Symbols *symbols)
{
    for (size_t link = *list_of(name); link != 0; link = wanted.next[link - 1])
        if (matches(wanted.names[link - 1], name))
            symbols->found[link - 1] = symbol;
}

static void note_function(const char *name, Symbols *symbols)
{
    symbols->has_functions = true;
    symbols->is_rust |= matches(RUST_FUNCTION, name);
    if (matches("_vg*", name))
        note_request(name, symbols);
}

static void read_table(const File *file, const Elf64_Shdr *table, Symbols *symbols)
{
    const Elf64_Shdr *strings = &file->sections[table->sh_link];
    Elf64_Sym *entries = read_part(file, table->sh_offset, table->sh_size);
    char *names = read_part(file, strings->sh_offset, strings->sh_size);
    for (size_t i = 0; entries && names && i < table->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *entry = &entries[i];
        int type = ELF64_ST_TYPE(entry->st_info);
        if ((type != STT_FUNC && type != STT_OBJECT) || entry->st_shndx >= file->section_count ||
            entry->st_name >= strings->sh_size)
            continue;
        if (entry->st_shndx == SHN_UNDEF) {
            note_symbol(names + entry->st_name, (Symbol){.is_needed = true}, symbols);
            continue;
        }
        const Elf64_Shdr *home = &file->sections[entry->st_shndx];
        uint64_t offset = entry->st_value - home->sh_addr + home->sh_offset;
        note_symbol(names + entry->st_name,
                    (Symbol){offset, entry->st_value, entry->st_size, false}, symbols);
        if (type == STT_FUNC)
            note_function(names + entry->st_name, symbols);
    }
    VG_(free)(entries);
    VG_(free)(names);
}

static void read_libraries(const File *file, const Elf64_Shdr *table, Symbols *symbols)
{
    const Elf64_Shdr *strings = &file->sections[table->sh_link];
    Elf64_Dyn *entries = read_part(file, table->sh_offset, table->sh_size);
    for (size_t i = 0; entries && i < table->sh_size / sizeof *entries; i++) {
        char name[64] = "";
        if (entries[i].d_tag != DT_NEEDED)
            continue;
        VG_(pread)
        (file->descriptor, name, sizeof name - 1,
         (OffT)(strings->sh_offset + entries[i].d_un.d_val));
        char *ending = VG_(strstr)(name, ".so.");
        if (ending)
            ending[sizeof ".so" - 1] = '\0';
        note_symbol(name, (Symbol){.is_needed = true}, symbols);
    }
    VG_(free)(entries);
}

/* Stripping leaves these sections. */
static void find_language(const File *file, size_t names_index, Symbols *symbols)
{
    if (names_index >= file->section_count)
        return;
    const Elf64_Shdr *strings = &file->sections[names_index];
    char *names = read_part(file, strings->sh_offset, strings->sh_size);
    for (size_t i = 0; names && i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        const char *name = section->sh_name < strings->sh_size ? names + section->sh_name : "";
        symbols->is_go |= VG_STREQ(name, GO_SECTION);
        char *compilers = VG_STREQ(name, ".comment")
                              ? read_part(file, section->sh_offset, section->sh_size)
                              : NULL;
        for (size_t at = 0; compilers && at < section->sh_size; at++)
            symbols->is_rust |= skip_prefix(compilers + at, "rustc version") != NULL;
        VG_(free)(compilers);
    }
    VG_(free)(names);
}

void symbols_read(int descriptor, Symbols *symbols)
{
    zero_bytes(symbols, sizeof *symbols);
    Elf64_Ehdr header;
    SysRes result = VG_(pread)(descriptor, &header, sizeof header, 0);
    if (sr_isError(result) || sr_Res(result) != sizeof header ||
        VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return;
    struct vg_stat status;
    File file = {descriptor,
                 .size = VG_(fstat)(descriptor, &status) == 0 ? (uint64_t)status.size : 0};
    Elf64_Shdr *sections = read_part(&file, header.e_shoff, header.e_shnum * sizeof *sections);
    file.sections = sections;
    file.section_count = sections ? header.e_shnum : 0;
    for (size_t i = 0; i < file.section_count; i++) {
        if (sections[i].sh_link >= file.section_count)
            continue;
        if (sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM)
            read_table(&file, &sections[i], symbols);
        if (sections[i].sh_type == SHT_DYNAMIC)
            read_libraries(&file, &sections[i], symbols);
    }
    find_language(&file, header.e_shstrndx, symbols);
    VG_(free)(sections);
}
