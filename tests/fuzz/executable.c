/* A benchmark's executable: its loader, symbols and lines. */
#include "fuzz.h"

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
    symbols_free(symbols);
    close(file);
    return 0;
}
