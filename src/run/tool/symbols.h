/* The functions and source lines of one ELF file, from libdw. */
#pragma once

#include <stdint.h>

typedef struct Symbols Symbols;

/*
 * NULL if `path` is no ELF file, or no longer that inode. Nothing more is read until it is needed.
 */
Symbols *symbols_open(const char *path, uint64_t inode);
void symbols_free(Symbols *symbols);

/* NULL and 0 for what is not known. The text lives as long as the Symbols. */
typedef struct {
    const char *function, *file;
    uint32_t line;
} SourcePlace;

/* For the instruction at this offset in the file. */
SourcePlace symbols_find(Symbols *symbols, uint64_t offset);
