/*
 * Follows the PHP interpreter from outside, and keeps the running context at the script's function
 * and line. PHP has the running frame in a global variable, and between two opcodes the next one
 * in R15 and its frame in R14. Translated code compares these with `php_position`.
 */
#pragma once

#include "engine/counters.h"
#include "engine/php/functions.h"

typedef struct {
    Addr frame;
    Addr frame_without_line; /* the same, if the running context has no line */
    uint32_t line;
    Addr task_stack_pointer; /* a return above this ends the compilation or collection */
} PhpPosition;

extern PhpPosition php_position;

/* 0 unless the program is a PHP that can be followed. Otherwise what translations depend on. */
uint64_t php_follow_start(void);

/* What the exit of a block must look at. */
typedef enum {
    PHP_CHECK_NONE,
    PHP_CHECK_RETURN, /* the frame may have been set, but a new one need not be whole yet */
    PHP_CHECK_CALL,
    PHP_CHECK_OPCODE,
    PHP_CHECK_COMPILED, /* this and the next are for code that the JIT has made */
    PHP_CHECK_COMPILED_FRAME
} PhpCheck;

/* Whether a store to this address, or this offset from some register, may set the running frame. */
bool php_follow_may_be_frame_pointer(Addr offset);

PhpCheck php_follow_choose_check(Addr instruction, bool is_indirect, Transfer transfer,
                                 bool may_have_set_frame);

/* The JIT's code is in memory that processes share. */
void php_follow_note_shared(Addr start, size_t size);

/* For translated code. */
void php_follow_return(void);
void php_follow_frame(void);
void php_follow_opcode(const GuestState *state);
void php_follow_compiled(void);
void php_follow_end_task(void);

/* These may be called whether or not PHP is followed. The last two are hooks. */
void php_follow_start_script(void);
void php_follow_set_stage(PhpPseudoFunction stage);
void php_follow_compile(GuestState *guest);
void php_follow_collect(GuestState *guest);

void php_follow_switch_to(ThreadId thread);
