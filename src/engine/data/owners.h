/* Numbers the owners of data, and counts the misses of each at every cache size. */
#pragma once

#include "engine/profile/contexts.h"

typedef struct {
    Key key;
    uint64_t last_misses[4];               /* the latest first */
    uint64_t last_instruction, last_start; /* of the block */
    uint32_t miss_count;
    uint32_t next_changed; /* 0 while it has nothing to send */
    uint32_t sent_epoch, block_count;
    EngineOwner definition;
    uint64_t least_size, most_size, size_step;
    uint64_t uses[REUSE_COUNT_COUNT];
} Owner;

extern Table owners;

static inline Owner *owner_at(uint32_t number)
{
    return (Owner *)owners.rows + number;
}

void owners_init(void);

/* For the kinds that have only one. No owner has the number 0. */
static inline uint32_t owners_of_kind(OwnerKind kind)
{
    return kind - OWNER_STACK + 1;
}

uint32_t owners_of_variable(uint32_t variable);
uint32_t owners_of_frame(uint32_t context);

/* Without debug information, a context does not tell the calls of one function apart. */
uint32_t owners_add_block(uint32_t context, Addr call, uint64_t size);

/* All contexts of one line of a script have one that stands for them. */
uint32_t owners_find_site(uint32_t context);

/* Has owners_send send its costs. */
void owners_note_change(uint32_t number);

/* Defines it for benchcli, unless that is done. */
uint32_t owners_define(uint32_t number);

void owners_send(void);
