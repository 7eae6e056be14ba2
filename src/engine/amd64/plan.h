/*
 * What the block's machine code must do, as a list of Checks and one of Exits. Valgrind's compiler
 * knows nothing of a Check, so a store stands for each, and generate.c replaces that.
 */
#pragma once

#include "engine/sim/first_level.h"
#include "engine/translate/backend.h"

/* A store to this offset of the guest's state, plus 8 times an index, stands for that Check. */
enum { CHECK_OFFSET = 1 << 20 };

/* Holds the condition of a guarded access. */
enum { GUARD_OFFSET = SHADOW_BACKEND };

enum { FLAGS_OFFSET = GUEST_OFFSET(guest_CC_OP), FLAGS_END = GUEST_OFFSET(guest_CC_NDEP) + 8 };

typedef struct {
    Addr offset; /* from its Check's base */
    Addr instruction;
    uint8_t size;
    AccessKind kind;
    Wait wait;
} CheckedAccess;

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
    Stretch stretch;
    Addr target; /* 0 if it is not a constant */
    bool stays_in_line;
    StackChecks stack_checks;
} PlannedExit;

typedef struct {
    size_t access_count, check_count, exit_count;
    bool ignores_flags; /* it sets them before it could read them or leave */
    CheckedAccess accesses[BLOCK_ITEM_LIMIT];
    Check checks[BLOCK_ITEM_LIMIT];
    PlannedExit exits[BLOCK_ITEM_LIMIT]; /* in order; the last is the block's end */
} Plan;

extern Plan plan;

/* For the Backend. */
void plan_start_block(IRSB *out);
void plan_add_statement(IRSB *out, IRStmt *statement);
void plan_add_hook(IRSB *out, IRDirty *call);
void plan_add_access(IRSB *out, const Access *access);
void plan_add_exit(IRSB *out, const Exit *exit, IRStmt *side_exit);
