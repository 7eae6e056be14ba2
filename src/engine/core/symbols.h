/*
 * Looks up the few symbols that matter while a program runs. Valgrind's own reader would take a
 * third of a short run, and is left to the files that ask valgrind to replace a function.
 */
#pragma once

#include "engine/core/core.h"

enum { SYMBOL_LIMIT = 255 };

/* A function, a variable or a library. The numbers are 0 if the file does not define it. */
typedef struct {
    uint64_t offset; /* in the file */
    uint64_t value, size;
    bool is_needed; /* the file imports the function, or is linked to the library */
} Symbol;

typedef struct {
    Symbol found[SYMBOL_LIMIT]; /* by the numbers that symbols_want has given */
    bool has_functions;
    bool is_go, is_rust;
    bool talks_to_valgrind;     /* it has symbols that valgrind acts on */
    bool replaces_in_libraries; /* some of them are for the functions of a library */
} Symbols;

/* Returns the next number. A name that ends in * stands for all that start so, and a library's ends
 * in .so. */
size_t symbols_want(const char *name);

/* Gives all zeros if it is no ELF file. */
void symbols_read(int descriptor, Symbols *symbols);

/* For a name that is wanted. */
Symbol symbols_find(const Symbols *symbols, const char *name);
