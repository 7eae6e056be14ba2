/*
 * Follows the calls and returns of machine code. Translated code pushes and pops frames by itself,
 * and calls a function here when control goes elsewhere: after a longjmp, an exception, or a switch
 * to another stack.
 */
#pragma once

#include "engine/contexts.h"

typedef struct {
    Addr return_address;
    Addr stack_pointer; /* where the return address lies */
    uint64_t tag;       /* of the caller */
} CallFrame;

enum { CALL_FRAME_LIMIT = 1 << 12 };

/* The first frame matches no return. */
extern CallFrame call_frames[CALL_FRAME_LIMIT];
extern CallFrame *call_top;

/* The last indirect jump, which may be a tail call. */
extern Addr last_indirect_jump;

void call_stack_init(void);

/* Makes room, when the frames are used up. */
void call_stack_spill(void);

/* Finds the context in which the program goes on at `target`. */
void call_stack_recover(Addr target);

/* The context after the first instruction of a function is reached, or after a direct jump. */
uint32_t call_stack_enter(uint32_t context, Addr function);
uint32_t call_stack_jump(uint32_t context, Addr instruction, Addr target);

void call_stack_switch_to(ThreadId thread);
void call_stack_end_thread(ThreadId thread);

/* Whether the code here only jumps on, through the table of a dynamic linker. */
bool call_stack_is_stub(Addr address);
