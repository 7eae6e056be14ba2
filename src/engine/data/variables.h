/* The owners of data that no allocator gave out: variables, mapped files, and the rest. */
#pragma once

#include "engine/data/blocks.h"
#include "engine/protocol.h"

/* What is known of one page. It starts as zeros. */
typedef struct {
    Addr last_start; /* of the variable that was found last, or of the gap between two */
    uint64_t last_size;
    uint32_t last_owner; /* 0 for a gap */
    uint32_t rest;       /* the owner of all that is in no variable */
    const struct Image *image;
    uint32_t first, end; /* of the image's variables that lie in the page */
} PageVariables;

/* For the next function. */
void variables_search(PageVariables *page, Addr address);

INLINE Extent variables_find(PageVariables *page, Addr address)
{
    if (SELDOM(address - page->last_start >= page->last_size))
        variables_search(page, address);
    bool is_gap = page->last_owner == 0;
    return (Extent){is_gap ? address : page->last_start, is_gap ? page->rest : page->last_owner};
}

void variables_forget(Addr start, size_t size);

/* Shows up to `count` of the variables that have a type, going on from the last call. */
typedef void VariableVisitor(Addr start, const EngineVariable *variable);
void variables_visit(size_t count, VariableVisitor *visit);
