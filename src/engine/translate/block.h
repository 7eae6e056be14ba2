/* The block that is being translated. instrument.c and the back end fill it in. */
#pragma once

#include "engine/core/allocators.h"
#include "engine/profile/mappings.h"
#include "engine/sim/stretch.h"

/* Valgrind ends a block after at most 100 instructions, and unrolls only short loops. */
enum { BLOCK_ITEM_LIMIT = BLOCK_STRETCH_LIMIT / 2 };

typedef struct {
    Addr address; /* of its code */
    Addr entry;   /* that the program jumps to; it differs where valgrind redirects a function */
    bool can_be_kept;
    CodeFunction function; /* this and the next only in a profile of machine code */
    bool starts_function;
    Allocator allocator; /* of the function that it starts */
    SizeRule size_rule;
    size_t stretch_count, instruction_count;
    Stretch stretches[BLOCK_STRETCH_LIMIT];     /* that the translation counts */
    StaticCosts instructions[BLOCK_ITEM_LIMIT]; /* only for a profile */
} Block;

extern Block block;

/* For a list of at most BLOCK_ITEM_LIMIT items. */
static inline size_t block_next_index(size_t *count)
{
    tl_assert(*count < BLOCK_ITEM_LIMIT);
    return (*count)++;
}

/* For a block that starts a function. */
static inline Stretch block_describe_entry(void)
{
    return (Stretch){.transfer = TRANSFER_ENTRY,
                     .is_tallied = code_function_blurs(block.function, block.address)};
}

static inline size_t block_add_stretch(Stretch stretch)
{
    tl_assert(block.stretch_count < BLOCK_STRETCH_LIMIT);
    block.stretches[block.stretch_count] = stretch;
    return block.stretch_count++;
}
