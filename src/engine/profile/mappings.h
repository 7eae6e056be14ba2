/* Tells benchcli which files hold the program's code, and asks it what is in them. */
#pragma once

#include "engine/core/core.h"
#include "engine/protocol.h"

/* To be called before a message with this address. */
void mappings_announce(Addr address);

/* After that, each is announced again. */
void mappings_forget(void);

/* Each lets benchcli open files of code early, before the benchmark can remove them. */
void mappings_announce_all(void);
void mappings_announce_new(Addr address);

typedef struct {
    Addr start;
    uint32_t size_without_lines, patterns;
} CodeFunction;

/* The nearest function that starts at or before `address` in its file, or zeros. */
CodeFunction mappings_find_function(Addr address);

static inline Addr mappings_function_of(Addr address)
{
    return mappings_find_function(address).start;
}

/* The function's start stands for all its addresses, if they have no lines to tell them apart. */
static inline bool code_function_blurs(CodeFunction function, Addr address)
{
    return address - function.start < function.size_without_lines;
}

/* Asks about the file at this address. Returns the content of the answer, or NULL. */
void *mappings_ask(EngineMessage question, Addr address, size_t *size);
