/* Finds the owner of an address. Memory belongs to the last block that was allocated over it. */
#pragma once

#include "engine/core/core.h"
#include "engine/sim/line_watch.h"

typedef struct {
    Addr start; /* of the block or variable; for anything else, the address itself */
    uint32_t owner;
} Extent;

void blocks_init(void);

void blocks_add(Addr start, size_t size, uint32_t owner);
void blocks_forget(Addr start, size_t size);

/* For any number that may be an address. Its owner is 0 if it is in no allocated block. */
Extent blocks_find_allocated(Addr address);

/* For an address that the program has used. */
Extent blocks_find(Addr address);

/* The same for each of these that is outside the stack. */
void blocks_find_all(const LineUse *uses, size_t count, Extent *blocks);
