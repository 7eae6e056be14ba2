/*
 * Follows the calls and returns of machine code. A back end pushes and pops frames by itself,
 * and calls a function here when control goes elsewhere: after a longjmp, an exception, or a switch
 * to another stack.
 */
#pragma once

#include "engine/profile/tally.h"

typedef struct {
    Addr return_address;
    Addr stack_pointer; /* as the call has left it */
    uint64_t tag;       /* of the caller */
    Tally *tally;       /* running at the call; the caller checks that it is its own */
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
void call_stack_recover(Addr target, Addr stack_pointer);

INLINE void call_stack_push(CallFrame frame)
{
    *++call_top = frame;
    if (SELDOM(call_top == &call_frames[CALL_FRAME_LIMIT - 1]))
        call_stack_spill();
}

INLINE void call_stack_return(Addr target, Addr stack_pointer)
{
    if (SELDOM(call_top->return_address != target)) {
        call_stack_recover(target, stack_pointer);
        return;
    }
    running_tally = call_top->tally;
    current_tag = (uint32_t)call_top--->tag;
}

/*
 * Whether an indirect jump goes on in another frame than its own. Arm's swapcontext sets the stack
 * pointer in one block, and jumps in a later one.
 */
INLINE bool call_stack_has_moved(Addr stack_pointer)
{
    enum { LARGEST_FRAME = 1 << 20 };
    return call_top > call_frames && call_top->stack_pointer - stack_pointer > LARGEST_FRAME;
}

/* The context after the first instruction of a function is reached, or after a direct jump. */
uint32_t call_stack_enter(uint32_t context, Addr function);
uint32_t call_stack_jump(uint32_t context, Addr instruction, Addr target);

void call_stack_switch_to(ThreadId thread);
void call_stack_end_thread(ThreadId thread);

/* Around the handler of a signal. */
void call_stack_start_handler(ThreadId thread);
void call_stack_end_handler(ThreadId thread);

/* Whether the code here only jumps on, through the table of a dynamic linker. */
bool call_stack_is_stub(Addr address);
