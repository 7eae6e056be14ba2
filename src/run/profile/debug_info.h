/* Source lines and inlined calls, from the DWARF of one file. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdint.h>

/* A function and a line in it. Text may be NULL, and lives as long as what it came from. */
typedef struct {
    const char *function;
    const char *home; /* the file that defines the function */
    const char *file;
    uint32_t line;
} SourcePlace;

/* Deeper inlined calls count as the function that makes them. */
enum { SOURCE_PLACE_LIMIT = 64 };

typedef struct DebugInfo DebugInfo;

DebugInfo *debug_info_new(Dwfl_Module *module);
void debug_info_free(DebugInfo *info);

/*
 * Fills in the place in the function that holds the address, without its name, and then that in
 * each call that is inlined there. Returns their number, which is at least 1.
 */
size_t debug_info_find(DebugInfo *info, uint64_t address, SourcePlace places[SOURCE_PLACE_LIMIT]);

/* The same as entries, innermost first. Turns the address into that of the DWARF. */
size_t debug_info_find_scopes(DebugInfo *info, uint64_t *address,
                              Dwarf_Die scopes[SOURCE_PLACE_LIMIT]);

/* Each gives NULL if there is no such definition. The first call of one reads all of the DWARF. */
Dwarf_Die *debug_info_find_variable(DebugInfo *info, uint64_t address);
Dwarf_Die *debug_info_find_struct(DebugInfo *info, const char *name);

/* Where something is declared. It has no function. */
SourcePlace debug_info_find_declaration(DebugInfo *info, Dwarf_Die *die);

/* The readable form of a symbol, for g_free. */
char *symbol_demangle(const char *symbol);
