/*
 * What the simulation must do in the block that is being translated. instrument.c finds that out
 * from valgrind's intermediate code, and generate.c turns it into machine code.
 */
#pragma once

#include "engine/counters.h"
#include "engine/first_level.h"
#include "engine/mappings.h"
#include "engine/php/follow.h"

/* Valgrind ends a block after at most 100 instructions, and unrolls only short loops. */
enum { BLOCK_ITEM_LIMIT = BLOCK_STRETCH_LIMIT / 2 };

/* A store to this offset of the guest's state, plus 8 times an index, stands for that Check. */
enum { CHECK_OFFSET = 1 << 20 };

/* Holds the condition of a guarded access. The engine has no other use for the shadow registers. */
enum { GUARD_OFFSET = sizeof(VexGuestAMD64State) };

typedef struct {
    Addr offset; /* from its Check's base */
    Addr instruction;
    uint8_t size;
    EngineEvent event; /* EVENT_IR, EVENT_DR or EVENT_DW */
} Access;

/* Accesses that follow each other and lie within two neighbouring lines, and so share a test. */
typedef struct {
    FirstLevel *cache;
    IRTemp base;    /* IRTemp_INVALID if the offsets are addresses */
    Addr low, high; /* the offsets of the first and the last byte to be tested */
    size_t first, count;
    bool is_guarded;
    Stretch stretch; /* of a guarded access */
} Check;

typedef struct {
    Stretch stretch;    /* its branch is the outcome of leaving here */
    Addr target;        /* 0 if it is not a constant */
    bool stays_in_line; /* the target is in the line that was fetched last */
    Addr next_instruction;
    PhpCheck php_check;
} Exit;

typedef struct {
    Addr address; /* of its code */
    Addr entry;   /* that the program jumps to; it differs where valgrind redirects a function */
    bool can_be_kept;
    CodeFunction function; /* this and the next only in a profile of machine code */
    bool starts_function;
    size_t access_count, check_count, exit_count, instruction_count;
    Access accesses[BLOCK_ITEM_LIMIT];
    Check checks[BLOCK_ITEM_LIMIT];
    Exit exits[BLOCK_ITEM_LIMIT];               /* in order; the last is the block's end */
    StaticCosts instructions[BLOCK_ITEM_LIMIT]; /* only for a profile */
} Block;

extern Block block;
