#include "engine/core/loaded_code.h"

enum { SET_LIMIT = 64, RUST_FILE_LIMIT = 64 };

/* The set's symbols have the numbers from `first` on, starting with the required one. */
typedef struct {
    const HookSet *set;
    size_t first;
} Watch;

static Watch watches[SET_LIMIT];
static size_t watch_count;
static bool has_started, has_go, has_symbols;
static ULong rust_inodes[RUST_FILE_LIMIT];
static size_t rust_count;

void loaded_code_watch(const HookSet *set)
{
    tl_assert(watch_count < SET_LIMIT);
    watches[watch_count++] = (Watch){set, symbols_want(set->required ? set->required : "")};
    for (const NamedHook *named = set->hooks; named->name; named++)
        symbols_want(named->name);
}

void loaded_code_finish_start(void)
{
    has_started = true;
}

bool loaded_code_has_symbols(void)
{
    return has_symbols;
}

bool loaded_code_has_go(void)
{
    return has_go;
}

bool loaded_code_is_rust(const NSegment *segment)
{
    for (size_t i = 0; i < rust_count; i++)
        if (rust_inodes[i] == segment->ino)
            return true;
    return false;
}

/* 0 if the segment does not hold it. */
static Addr find_function(const NSegment *segment, Symbol function)
{
    Addr address = segment->start + function.offset - (uint64_t)segment->offset;
    return function.offset != 0 && address >= segment->start && address <= segment->end ? address
                                                                                        : 0;
}

Addr loaded_code_address(const LoadedCode *code, Symbol symbol, Symbol function)
{
    Addr known = find_function(code->segment, function);
    return known != 0 && symbol.offset != 0 ? known - function.value + symbol.value : 0;
}

static void add_hooks(const LoadedCode *code, Watch watch)
{
    const Symbol *symbol = &code->symbols->found[watch.first];
    if ((watch.set->required && symbol->offset == 0) ||
        (watch.set->accept && !watch.set->accept(code)))
        return;
    for (const NamedHook *named = watch.set->hooks; named->name; named++) {
        Addr address = find_function(code->segment, *++symbol);
        if (named->hook && address != 0)
            hooks_add(address, named->hook);
        if (named->allocator != NO_ALLOCATOR && address != 0)
            allocators_add(address, named->allocator, named->size);
    }
}

/* A file's segments are mapped one after the other, so the last answer is kept. */
static const Symbols *symbols_of(const NSegment *segment, int descriptor)
{
    static Symbols symbols;
    static ULong device, inode;
    if (segment->dev == device && segment->ino == inode && segment->offset != 0)
        return &symbols;
    device = segment->dev;
    inode = segment->ino;
    const char *path = VG_(am_get_filename)(segment);
    int opened = descriptor < 0 && path ? VG_(fd_open)(path, VKI_O_RDONLY, 0) : -1;
    symbols_read(descriptor < 0 ? opened : descriptor, &symbols);
    if (opened >= 0)
        VG_(close)(opened);
    return &symbols;
}

/* A preloaded library may replace functions of the program, which is mapped before it. */
static bool has_other_preloads(void)
{
    const char *libraries = VG_(getenv)("LD_PRELOAD");
    const char *colon = libraries ? VG_(strchr)(libraries, ':') : NULL;
    return colon && colon[1] != '\0';
}

/* Valgrind calls this for each mapping of a file, to read its symbols. */
WRAPPER(ULong, vgPlain_di_notify_mmap, (Addr address, Bool may_be_valgrinds, Int descriptor))
{
    static bool valgrind_needs_all;
    const NSegment *found = VG_(am_find_nsegment)(address);
    if (!found || found->kind != SkFileC || !VKI_S_ISREG(found->mode))
        return 0;
    /* An allocation moves the entries of valgrind's table. */
    NSegment segment = *found;
    const Symbols *symbols = symbols_of(found, descriptor);
    for (size_t i = 0; segment.hasX && i < watch_count; i++)
        add_hooks(&(LoadedCode){&segment, symbols, !has_started}, watches[i]);
    if (segment.hasX && symbols->is_rust && rust_count < RUST_FILE_LIMIT)
        rust_inodes[rust_count++] = segment.ino;
    has_symbols |= symbols->has_functions;
    has_go |= symbols->is_go;
    valgrind_needs_all |= symbols->replaces_in_libraries;
    bool is_needed =
        valgrind_needs_all || symbols->talks_to_valgrind || (!has_started && has_other_preloads());
    return is_needed ? __real_vgPlain_di_notify_mmap(address, may_be_valgrinds, descriptor) : 0;
}

/* benchcli finds names and lines after the run, so valgrind need not read DWARF. */
WRAPPER(void, vgModuleLocal_read_debuginfo_dwarf3, (void))
{
}

WRAPPER(void, vgModuleLocal_read_callframe_info_dwarf3, (void))
{
}
