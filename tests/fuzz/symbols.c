/* The symbols of a program and its libraries, as the engine reads them. */
#include "engine/core/symbols.c" /* NOLINT(bugprone-suspicious-include) */
#include "valgrind_core.h"

#include <sys/mman.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"add_squares", "count_*", "elsewhere", "libc.so"};
    while (wanted.count < COUNT_OF(names))
        symbols_want(names[wanted.count]);
    int file = memfd_create("executable", MFD_CLOEXEC);
    if (write(file, data, size) != (ssize_t)size)
        abort();
    Symbols symbols;
    symbols_read(file, &symbols);
    close(file);
    return 0;
}
