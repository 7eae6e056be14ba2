/*
 * How a runtime follows its interpreter's stack, so that a profile has the script's functions. It
 * describes the tests that translated code must make, and each back end compiles them in its way.
 */
#pragma once

#include "engine/core/core.h"
#include "engine/sim/stretch.h"

typedef enum {
    TEST_DIFFERS,    /* from `*limit` */
    TEST_IS_ABOVE,   /* `*limit` */
    TEST_IS_OUTSIDE, /* the `limit[1]` numbers from `limit[0]` on */
    TEST_IS_AMONG    /* the `count` numbers from `first` on */
} TestKind;

/* Its value starts as the word at `pointer`, or if that is NULL as a register of the program. */
typedef struct {
    const Addr *pointer;
    int guest_offset;
    uint8_t offset, size; /* unless `size` is 0, the value is then read at this offset from that */
    TestKind kind;
    const Addr *limit;
    uint8_t first, count;
} StackTest;

/* `update` is called if any test holds, or if there is none. It may not read totals. */
typedef struct {
    void (*update)(void);
    size_t test_count;
    StackTest tests[3];
} StackCheck;

/* Those of one exit, in order. Each may be NULL. */
typedef struct {
    const StackCheck *checks[3];     /* a follower leaves the last to --data */
    void (*update_at)(Addr address); /* is always called, and may not read totals either */
    Addr address;                    /* for that; 0 stands for the exit's target */
} StackChecks;

typedef struct {
    Addr instruction;
    Transfer transfer;
    bool is_indirect;
    unsigned stores; /* the classes of this block's */
    bool dispatches; /* it goes to the address that the opcode register points to */
} ExitFacts;

enum { POOL_SIZE = 16384 };

typedef struct {
    const char *language; /* as users write it */
    int opcode_register;

    /* Returns what translations depend on, or 0 if the program cannot be followed. */
    uint64_t (*prepare)(void);

    /* After that, once contexts and tallies are there. */
    void (*start)(void);

    void (*switch_to)(ThreadId thread);

    /* Bits of its own for what a store to this address, or offset from a register, may change. */
    unsigned (*classify_store)(Addr offset, bool is_atomic);

    StackChecks (*choose_checks)(const ExitFacts *exit);

    /*
     * For --data, where no call makes a block: hears of each word that is set to the constant 1,
     * and of each that is copied to the second word of the POOL_SIZE bytes that hold it. It may be
     * NULL.
     */
    void (*note_new_block)(Addr address);
} StackFollower;
