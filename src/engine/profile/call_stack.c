#include "engine/profile/call_stack.h"

#include "engine/core/guest.h"
#include "engine/core/pages.h"
#include "engine/core/text.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/mappings.h"

enum { SPILLED_LIMIT = 1 << 20 };

/* A function's stack pointer is at most this far from where it was at its last call. */
enum { FRAME_SLACK = 4096 };

/* A frame that is not among `call_frames`, by its stack pointer. A signal leaves one too. */
typedef enum { SPILLED_CALL, SPILLED_SIGNAL } SpillKind;

typedef struct {
    Key key;
    Addr return_address;
    uint64_t tag;
} Spilled;

CallFrame call_frames[CALL_FRAME_LIMIT];
CallFrame *call_top = call_frames;
Addr last_indirect_jump;

static Table spilled;
static uint32_t *thread_tags; /* by ThreadId; 0 for a thread that has not run */
static ThreadId running;

static void save(const CallFrame *frame, SpillKind kind)
{
    Key key = {frame->stack_pointer, 0, kind};
    uint32_t number = table_find(&spilled, key);
    if (number == 0 && table_is_full(&spilled))
        table_clear(&spilled);
    *(Spilled *)table_row(&spilled, number != 0 ? number : table_add(&spilled, key)) =
        (Spilled){key, frame->return_address, frame->tag};
}

static const Spilled *find_spilled(Addr stack_pointer, SpillKind kind)
{
    uint32_t number = table_find(&spilled, (Key){stack_pointer, 0, kind});
    return number != 0 ? table_row(&spilled, number) : NULL;
}

/* They are kept, as they may be a coroutine's that will be resumed. */
static void spill_from(CallFrame *first)
{
    for (const CallFrame *frame = first; frame <= call_top; frame++)
        save(frame, SPILLED_CALL);
    call_top = first - 1;
}

void call_stack_spill(void)
{
    spill_from(call_frames + 1);
}

static void return_to(CallFrame *frame)
{
    current_tag = (uint32_t)frame->tag;
    spill_from(frame);
}

/* The innermost frame that was pushed from this place on the stack, or a little below. */
static CallFrame *find_unwound(Addr pushed_at, size_t slack)
{
    CallFrame *frame = call_top;
    while (frame > call_frames && frame[-1].stack_pointer <= pushed_at &&
           frame[-1].stack_pointer > frame->stack_pointer)
        frame--;
    return frame > call_frames && pushed_at - frame->stack_pointer <= slack ? frame : NULL;
}

/* Go copies a stack that has grown to another place. */
static CallFrame *find_moved(Addr pushed_at, Addr target)
{
    enum { MOST_FRAMES_ABOVE = 32 };
    for (CallFrame *frame = call_top; frame > call_frames && call_top - frame < MOST_FRAMES_ABOVE;
         frame--) {
        if (frame->return_address != target)
            continue;
        Addr distance = pushed_at - frame->stack_pointer;
        for (CallFrame *outer = call_frames + 1; outer <= frame; outer++)
            outer->stack_pointer += distance;
        return frame;
    }
    return NULL;
}

/* A function that has a frame pointer sets the stack pointer before it jumps. */
static bool is_tail_call(Addr stack_pointer, Addr target)
{
    if (call_top > call_frames && stack_pointer != call_top->stack_pointer)
        return false;
    /* Where a call pushes nothing, a longjmp to the caller leaves the same stack pointer. */
    if (call_top > call_frames)
        return GUEST_CALL_PUSHES > 0 || mappings_function_of(target) == target;
    return mappings_function_of(target) == target && find_spilled(stack_pointer, SPILLED_CALL);
}

/* Where Go has moved a stack whose frames were spilled, the tree of contexts still has the caller.
 */
static uint32_t find_caller(Addr target)
{
    uint32_t context = context_of_tag(current_tag);
    while (context_at(context)->key.kind == CONTEXT_FUNCTION ||
           context_at(context)->key.kind == CONTEXT_JUMP)
        context = context_at(context)->key.owner;
    Key call = context_at(context)->key;
    Key caller = context_at(call.owner)->key;
    bool returns_there = call.kind == CONTEXT_CALL && caller.kind == CONTEXT_FUNCTION &&
                         caller.value != target && caller.value == mappings_function_of(target);
    return returns_there ? call.owner : contexts_root(running);
}

void call_stack_recover(Addr target, Addr stack_pointer)
{
    Addr pushed_at = stack_pointer - GUEST_CALL_PUSHES;
    if (is_tail_call(stack_pointer, target))
        return;
    const Spilled *old = find_spilled(pushed_at, SPILLED_CALL);
    CallFrame *frame = find_unwound(pushed_at, 0);
    bool fits =
        old && (old->return_address == target ||
                mappings_function_of(old->return_address - 1) == mappings_function_of(target));
    if (!frame && !fits && !(frame = find_moved(pushed_at, target)))
        frame = find_unwound(pushed_at, FRAME_SLACK);
    if (frame) {
        return_to(frame);
        return;
    }
    current_tag = fits ? (uint32_t)old->tag : context_tag(find_caller(target));
    call_stack_spill();
}

/* A context of this function that has led to `context` by jumps alone, or 0. */
static uint32_t find_jumper(uint32_t context, Addr function)
{
    for (Key key;
         (key = context_at(context)->key).kind == CONTEXT_FUNCTION || key.kind == CONTEXT_JUMP;
         context = key.owner)
        if (key.kind == CONTEXT_FUNCTION && key.value == function)
            return context;
    return 0;
}

uint32_t call_stack_enter(uint32_t context, Addr function)
{
    uint32_t jumper = find_jumper(context, function);
    if (jumper != 0)
        return jumper;
    Key key = context_at(context)->key;
    if (key.kind == CONTEXT_FUNCTION)
        context = contexts_child(
            context, CONTEXT_JUMP,
            mappings_function_of(last_indirect_jump) == key.value ? last_indirect_jump : 0);
    return contexts_child(context, CONTEXT_FUNCTION, function);
}

bool call_stack_is_stub(Addr address)
{
    return is_readable(address, GUEST_STUB_SIZE) && guest_is_stub((const uint8_t *)address);
}

uint32_t call_stack_jump(uint32_t context, Addr instruction, Addr target)
{
    Key key = context_at(context)->key;
    if (key.kind != CONTEXT_FUNCTION)
        return context;
    Addr function = mappings_function_of(target);
    if (function == key.value)
        return context;
    if (function == target || call_stack_is_stub(target))
        return contexts_child(context, CONTEXT_JUMP, instruction);
    uint32_t jumper = find_jumper(context, function);
    return jumper != 0 ? jumper : context;
}

void call_stack_switch_to(ThreadId thread)
{
    if (thread == running)
        return;
    call_stack_spill();
    thread_tags[running] = current_tag;
    current_tag =
        thread_tags[thread] != 0 ? thread_tags[thread] : context_tag(contexts_root(thread));
    running = thread;
}

void call_stack_end_thread(ThreadId thread)
{
    if (thread == running)
        call_stack_switch_to(VG_INVALID_THREADID);
    thread_tags[thread] = 0;
}

/* A handler is shown as called by the instruction that the signal interrupted. */
void call_stack_start_handler(ThreadId thread)
{
    call_stack_switch_to(thread);
    call_stack_spill();
    save(&(CallFrame){VG_(get_IP)(thread), VG_(get_SP)(thread), current_tag, NULL}, SPILLED_SIGNAL);
    current_tag =
        context_tag(contexts_child(context_of_tag(current_tag), CONTEXT_CALL, VG_(get_IP)(thread)));
}

void call_stack_end_handler(ThreadId thread)
{
    call_stack_switch_to(thread);
    call_stack_spill();
    Addr stack_pointer = VG_(get_SP)(thread);
    const Spilled *interrupted = find_spilled(stack_pointer, SPILLED_SIGNAL);
    /* Go's handler stops a goroutine by making it seem to have called a function. */
    const Spilled *above = find_spilled(stack_pointer + GUEST_STACK_STEP, SPILLED_SIGNAL);
    if (above && is_readable(stack_pointer, sizeof(Addr)) &&
        guest_return_address(thread) == above->return_address) {
        *++call_top = (CallFrame){above->return_address, above->key.value - GUEST_CALL_PUSHES,
                                  above->tag, running_tally};
        current_tag = context_tag(contexts_child(context_of_tag((uint32_t)above->tag), CONTEXT_CALL,
                                                 above->return_address));
        return;
    }
    current_tag = interrupted ? (uint32_t)interrupted->tag : context_tag(contexts_root(thread));
}

void call_stack_init(void)
{
    table_init(&spilled, sizeof(Spilled), SPILLED_LIMIT);
    thread_tags = pages_allocate(thread_limit * sizeof *thread_tags);
}
