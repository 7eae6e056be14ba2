/* Looks at each file of code as the program maps it, and hooks its functions by their names. */
#pragma once

#include "engine/core/allocators.h"
#include "engine/core/hooks.h"
#include "engine/core/symbols.h"

typedef struct {
    const NSegment *segment;
    const Symbols *symbols;
    bool is_of_program; /* it was mapped before the first instruction */
} LoadedCode;

typedef struct {
    const char *name; /* as for symbols_want */
    Hook *hook;       /* NULL for an allocator, or a symbol that is only looked up */
    Allocator allocator;
    SizeRule size;
} NamedHook;

#define HOOK(name, hook)                                                                           \
    {                                                                                              \
        name, hook, NO_ALLOCATOR, 0                                                                \
    }
#define ALLOCATOR(name, size)                                                                      \
    {                                                                                              \
        name, NULL, ALLOCATES, size                                                                \
    }

typedef struct {
    const char *required;                   /* a function that the file must define, or NULL */
    const NamedHook *hooks;                 /* it ends in one with no name */
    bool (*accept)(const LoadedCode *code); /* sees the file first, and may refuse it; or NULL */
} HookSet;

/* Only the C library itself has this, and not one that stands in front of it. */
#define LIBC_FUNCTION "__libc_start_main"

/* To be called before the program is loaded. */
void loaded_code_watch(const HookSet *set);

/* To be called before the first instruction. */
void loaded_code_finish_start(void);

/* Where a symbol of some HookSet lies in memory, given a function of the same file; or 0. */
Addr loaded_code_address(const LoadedCode *code, Symbol symbol, Symbol function);

/* Each is about all the files so far. */
bool loaded_code_has_symbols(void);
bool loaded_code_has_go(void);

bool loaded_code_is_rust(const NSegment *segment);
