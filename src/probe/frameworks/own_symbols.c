#include "probe/frameworks/own_symbols.h"

#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef ElfW(Ehdr) Header;
typedef ElfW(Shdr) Section;
typedef ElfW(Sym) Symbol;

typedef struct {
    const char *library;
    SymbolVisitor *visit;
    bool is_first;
} Search;

static bool is_in_file(const Section *section, size_t size)
{
    return section->sh_offset <= size && section->sh_size <= size - section->sh_offset;
}

/* The full table has all that the dynamic one has. */
static const Section *find_table(const Section *sections, size_t count)
{
    const Section *table = NULL;
    for (size_t i = 0; i < count; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    return table && table->sh_link < count ? table : NULL;
}

static void visit_file(const char *file, size_t size, ElfW(Addr) base, SymbolVisitor *visit)
{
    const Header *header = (const Header *)file;
    if (header->e_shoff > size || header->e_shnum * sizeof(Section) > size - header->e_shoff)
        return;
    const Section *sections = (const Section *)(file + header->e_shoff);
    const Section *table = find_table(sections, header->e_shnum);
    const Section *names = table ? &sections[table->sh_link] : NULL;
    if (!table || !is_in_file(table, size) || !is_in_file(names, size))
        return;
    const Symbol *symbols = (const Symbol *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < names->sh_size)
            visit(file + names->sh_offset + symbols[i].st_name,
                  (void *)(base + symbols[i].st_value));
}

static int visit_object(struct dl_phdr_info *object, size_t info_size __attribute__((unused)),
                        void *context)
{
    Search *search = context;
    const char *path = search->is_first ? "/proc/self/exe" : object->dlpi_name;
    if (!search->is_first && !(search->library && strstr(path, search->library)))
        return 0;
    search->is_first = false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file != MAP_FAILED) {
        visit_file(file, size, object->dlpi_addr, search->visit);
        munmap(file, size);
    }
    return 0;
}

void own_symbols_visit(const char *library, SymbolVisitor *visit)
{
    dl_iterate_phdr(visit_object, &(Search){library, visit, true});
}
