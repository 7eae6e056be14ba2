/* A benchmark's executable: its loader, symbols and lines. */
#include "fuzz.h"

#include "run/data/locals.h"
#include "run/plan/provenance.h"
#include "run/profile/symbols.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void read_symbols(Symbols *symbols, size_t size)
{
    SourcePlace places[SOURCE_PLACE_LIMIT];
    for (uint64_t offset = 0; offset < size; offset += 7)
        if (symbols_find(symbols, offset, places) > SOURCE_PLACE_LIMIT)
            abort();
    g_array_unref(symbols_list_functions(symbols, (char *const *)NAMES("add_squares", "*")));
}

static void read_types(Symbols *symbols, DebugInfo *info, size_t size)
{
    Types *types = types_new();
    g_autoptr(GArray) variables = symbols_list_variables(symbols, &(VariableSymbol){0});
    for (size_t i = 0; i < variables->len; i++) {
        Dwarf_Die *variable =
            debug_info_find_variable(info, g_array_index(variables, VariableSymbol, i).address);
        const Type *type = variable ? types_find_of(types, info, variable) : NULL;
        for (uint64_t offset = 0; type && offset < 64; offset += 8)
            if (types_find_target(types, type, offset))
                type_find_field(type, offset);
    }
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    for (uint64_t offset = 0; offset < size; offset += 7) {
        Locals *locals = locals_new(types, info, symbols_code_address(symbols, offset));
        locals_find(locals, &(EnginePointer){.place = 5, .kind = (uint32_t)(offset % 4)}, 64,
                    sightings);
        locals_free(locals);
    }
    types_free(types);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("executable", MFD_CLOEXEC);
    struct stat status;
    if (write(file, data, size) != (ssize_t)size || fstat(file, &status) != 0)
        abort();
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    /* A loader of that name would be started. */
    if (!slice_contains((Slice){(const char *)data, size}, "/ld-musl-"))
        g_free(provenance_libc(path));
    Symbols *symbols = symbols_open(path, status.st_ino);
    if (symbols)
        read_symbols(symbols, size);
    if (symbols && symbols_debug_info(symbols))
        read_types(symbols, symbols_debug_info(symbols), size);
    symbols_free(symbols);
    close(file);
    return 0;
}
