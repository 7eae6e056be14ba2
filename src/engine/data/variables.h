/* The owners of data that no allocator gave out: variables, mapped files, and the rest. */
#pragma once

#include "engine/data/blocks.h"
#include "engine/protocol.h"

/* What is known of one page. It starts as zeros. */
typedef struct {
    const struct Image *image;
    uint32_t first, end; /* of the image's variables that lie in the page */
    Extent last;         /* the variable that was found last, and its size */
    uint64_t last_size;
    uint32_t rest; /* the owner of all else */
} PageVariables;

Extent variables_find(PageVariables *page, Addr address);

void variables_forget(Addr start, size_t size);

/* Shows up to `count` of the variables that have a type, going on from the last call. */
typedef void VariableVisitor(Addr start, const EngineVariable *variable);
void variables_visit(size_t count, VariableVisitor *visit);
