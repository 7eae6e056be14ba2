/* The functions and source lines of one ELF file, from libdw. */
#pragma once

#include "base/slice.h"
#include "run/profile/debug_info.h"

typedef struct Symbols Symbols;

/* NULL if `path` is no ELF file, or no longer that inode. More is read only when it is needed. */
Symbols *symbols_open(const char *path, uint64_t inode);
void symbols_free(Symbols *symbols);

/*
 * As debug_info_find, with the function's name, for the instruction at this offset in the file.
 * Returns 0 for a stub by which the file calls a library.
 */
size_t symbols_find(Symbols *symbols, uint64_t offset, SourcePlace places[SOURCE_PLACE_LIMIT]);

/* NULL if the file has no lines. */
DebugInfo *symbols_debug_info(Symbols *symbols);
uint64_t symbols_code_address(const Symbols *symbols, uint64_t offset);

typedef struct {
    const char *symbol;
    uint64_t address, size;
    int64_t place; /* as in an EngineVariable */
} VariableSymbol;

/* An array of those, sorted. `whole` gets the span of the file in memory. */
GArray *symbols_list_variables(Symbols *symbols, VariableSymbol *whole);

/* A sorted array of EngineFunction. */
GArray *symbols_list_functions(Symbols *symbols, char *const *patterns);
