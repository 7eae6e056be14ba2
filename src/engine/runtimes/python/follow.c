#include "engine/runtimes/python/follow.h"

#include "engine/core/loaded_code.h"
#include "engine/core/pages.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/profile.h"
#include "engine/profile/tallies.h"
#include "engine/runtimes/python/allocators.h"
#include "engine/runtimes/python/natives.h"
#include "engine/runtimes/python/stack.h"

enum { SETS_INSTRUCTION = 1, SETS_COLLECTING = 2 };

static const PythonOffsets *const offsets = &python_layout.offsets;
static const Addr zero;

/* What translated code compares. Each pointer is to a word of the program's, or to `zero`. */
static struct {
    Addr c_frame_pointer, c_frame;
    Addr frame_pointer, frame;
    Addr instruction_pointer, line[2];
    Addr collecting_pointer, is_collecting;
    Addr stack_pointer;
} position;

static PythonStack *stacks; /* by ThreadId */
static PythonStack *stack;  /* of the running thread; NULL if the program is not followed */
static ThreadId main_thread;

/* Makes the next check of an instruction fail, without reading the program's memory. */
static void forget_frame(void)
{
    position.c_frame_pointer = position.frame_pointer = position.instruction_pointer = (Addr)&zero;
    position.line[1] = 0;
}

static void watch_line(const PythonLevel *top)
{
    const PythonSpan *span = top->span;
    if (!span || top->frame != position.frame || top->kind != LEVEL_OF_FRAME) {
        /* A frame that has lines but no span is about to start. */
        position.instruction_pointer = (Addr)&zero;
        position.line[0] = 0;
        position.line[1] = !top->code || top->kind != LEVEL_OF_FRAME;
        return;
    }
    Addr unit = offsets->bytecode ? 2 : 1;
    position.instruction_pointer = top->frame + offsets->instruction;
    position.line[0] =
        (offsets->bytecode ? top->object + offsets->bytecode : 0) + unit * span->start;
    position.line[1] = unit * span->count;
}

static void run_at_top(void)
{
    watch_line(stack->top);
    position.stack_pointer = stack->top->stack_pointer;
    tallies_use(stack->top->running);
}

static void read_frame(void)
{
    Addr holder = stack->state;
    position.c_frame_pointer = holder && offsets->c_frame ? holder + offsets->c_frame : (Addr)&zero;
    position.c_frame = *(const Addr *)position.c_frame_pointer;
    holder = offsets->c_frame ? position.c_frame : holder;
    position.frame_pointer = readable_pages_hold(holder + offsets->current_frame, sizeof(Addr))
                                 ? holder + offsets->current_frame
                                 : (Addr)&zero;
    position.frame = *(const Addr *)position.frame_pointer;
    python_stack_update(stack, position.frame);
}

static void update_frame(void)
{
    read_frame();
    run_at_top();
}

static Addr read_stack_pointer(void)
{
    return *guest_register(running_guest, GUEST_SP);
}

/* The flag is the interpreter's, and the thread that changes it sees that first. */
static void update_collection(void)
{
    Addr is_collecting = *(const uint32_t *)position.collecting_pointer;
    if (is_collecting && !position.is_collecting)
        python_stack_start_collection(stack);
    else if (!is_collecting)
        python_stack_end_collection(stack);
    position.is_collecting = is_collecting;
    run_at_top();
}

static void update_return(void)
{
    python_stack_end_calls(stack, read_stack_pointer());
    if (position.is_collecting != *(const uint32_t *)position.collecting_pointer)
        update_collection();
    else
        run_at_top();
}

static void use_state(Addr state)
{
    stack->state = state;
    position.collecting_pointer = state ? PYTHON_FIELD(Addr, state, PYTHON_INTERPRETER) +
                                              offsets->collector + offsets->is_collecting
                                        : (Addr)&zero;
    position.is_collecting = *(const uint32_t *)position.collecting_pointer;
    forget_frame();
}

/* The limit is just below where the function's own return will leave the stack pointer. */
static void start_call(uint32_t function)
{
    read_frame();
    python_stack_start_call(stack, function, read_stack_pointer() + GUEST_CALL_PUSHES - 1);
    run_at_top();
}

static void start_evaluating(GuestState *guest)
{
    Addr state = *guest_argument(guest, 0);
    if (state != stack->state) {
        stack->outer_state = stack->state;
        use_state(state);
    }
    start_call(0);
}

static void start_native(GuestState *guest)
{
    start_call(python_natives_name(*guest_register(guest, GUEST_PC), *guest_argument(guest, 0)));
}

static Addr cleared_state;

/* It is about to be freed. */
static void forget_state(GuestState *guest UNUSED)
{
    for (PythonStack *other = stacks; other < stacks + thread_limit; other++) {
        if (other->outer_state == cleared_state)
            other->outer_state = 0;
        if (other->state == cleared_state)
            other->state = other->outer_state;
    }
    use_state(stack->state);
}

static void clear_state(GuestState *guest)
{
    cleared_state = *guest_argument(guest, 0);
    hooks_call_on_return(forget_state);
}

static uint32_t find_context(ThreadId thread, PythonPseudoFunction stage)
{
    uint32_t root = contexts_child(contexts_root(thread), CONTEXT_SCRIPT_FUNCTION, PYTHON_ROOT);
    return stage == PYTHON_ROOT ? root : contexts_child(root, CONTEXT_SCRIPT_FUNCTION, stage);
}

static void set_stage(PythonPseudoFunction of_calls, PythonPseudoFunction of_own_work)
{
    if (stack != &stacks[main_thread] || stack->top != stack->levels)
        return;
    python_stack_reset(stack, find_context(main_thread, of_calls),
                       find_context(main_thread, of_own_work));
    if (of_calls != PYTHON_ROOT)
        tallies_count_call(stack->top->running);
    run_at_top();
}

static void start_interpreter(GuestState *guest UNUSED)
{
    python_natives_find_near(python_layout.code_type);
}

static void start_script(GuestState *guest UNUSED)
{
    if (stacks[main_thread].levels->context == find_context(main_thread, PYTHON_STARTUP))
        set_stage(PYTHON_ROOT, PYTHON_STARTUP);
}

static void shut_down(GuestState *guest UNUSED)
{
    set_stage(PYTHON_SHUTDOWN, PYTHON_SHUTDOWN);
}

static void define_module(GuestState *guest)
{
    python_natives_find_near(*guest_argument(guest, 0));
}

static const NamedHook hooks[] = {
    HOOK("Py_BytesMain", start_interpreter),  HOOK("Py_RunMain", start_script),
    HOOK("Py_FinalizeEx", shut_down),         HOOK("_PyEval_EvalFrameDefault", start_evaluating),
    HOOK("PyThreadState_Clear", clear_state), HOOK("PyModuleDef_Init", define_module),
    HOOK("PyModule_Create2", define_module),  {0}};

/* A Python that is the program itself is loaded before it is known to be followed. */
static Addr hooked_functions[COUNT_OF(hooks)];

static void add_hooks(void)
{
    for (size_t i = 0; stack && hooks[i].name; i++)
        if (hooked_functions[i])
            hooks_add(hooked_functions[i], hooks[i].hook);
}

static bool note_interpreter(const LoadedCode *code)
{
    for (size_t i = 0; code->segment->start == python_layout.code && hooks[i].name; i++) {
        Symbol function = symbols_find(code->symbols, hooks[i].name);
        hooked_functions[i] = loaded_code_address(code, function, function);
    }
    add_hooks();
    return false;
}

void python_follow_init(void)
{
    static const HookSet set = {"PyEval_EvalCode", hooks, note_interpreter};
    python_layout_init();
    loaded_code_watch(&set);
}

void python_follow_after_system_call(const SystemCall *call)
{
    if (stack && readable_pages_after_system_call(call))
        forget_frame();
}

static void switch_to(ThreadId thread)
{
    if (stack == &stacks[thread])
        return;
    stack = &stacks[thread];
    if (!stack->levels || (thread != main_thread && !stack->state && !stack->top->frame))
        python_stack_reset(stack, find_context(thread, PYTHON_ROOT),
                           find_context(thread, PYTHON_OTHER_THREADS));
    use_state(stack->state);
    position.frame = 0;
    run_at_top();
    forget_frame();
}

/* The last test is only for 3.11 and 3.12. */
static StackCheck at_instruction = {
    update_frame,
    3,
    {{&position.frame_pointer, .size = sizeof(Addr), TEST_DIFFERS, &position.frame},
     {&position.instruction_pointer, .size = sizeof(Addr), TEST_IS_OUTSIDE, position.line},
     {&position.c_frame_pointer, .size = sizeof(Addr), TEST_DIFFERS, &position.c_frame}}};

#define COLLECTING_DIFFERS                                                                         \
    {                                                                                              \
        &position.collecting_pointer, .size = sizeof(uint32_t), TEST_DIFFERS,                      \
                                      &position.is_collecting                                      \
    }

static const StackCheck at_collection = {update_collection, 1, {COLLECTING_DIFFERS}};

static const StackCheck at_return = {
    update_return,
    2,
    {{NULL, GUEST_SP, .kind = TEST_IS_ABOVE, .limit = &position.stack_pointer},
     COLLECTING_DIFFERS}};

static StackChecks choose_checks(const ExitFacts *exit)
{
    unsigned stores =
        exit->instruction - python_layout.code < python_layout.code_size ? exit->stores : 0;
    return (StackChecks){.checks = {stores & SETS_INSTRUCTION ? &at_instruction : NULL,
                                    exit->transfer == TRANSFER_RETURN ? &at_return
                                    : stores & SETS_COLLECTING        ? &at_collection
                                                                      : NULL}};
}

/* Each instruction starts by storing its own address in the frame. Since 3.13 the flag is atomic.
 */
static unsigned classify_store(Addr offset, bool is_atomic)
{
    if (is_atomic || offset == offsets->is_collecting ||
        offset == (Addr)offsets->collector + offsets->is_collecting)
        return SETS_COLLECTING;
    return offset == offsets->instruction ? SETS_INSTRUCTION : 0;
}

static uint64_t prepare(void)
{
    return python_layout_find() ? hash_bytes(0, offsets, sizeof *offsets) | 1 : 0;
}

static void start(void)
{
    at_instruction.test_count -= offsets->c_frame == 0;
    at_instruction.tests[1].size = offsets->bytecode ? sizeof(Addr) : sizeof(uint32_t);
    python_code_init();
    python_natives_init(start_native);
    stacks = pages_allocate(thread_limit * sizeof *stacks);
    switch_to(main_thread = VG_(get_running_tid)());
    set_stage(PYTHON_STARTUP, PYTHON_STARTUP);
    add_hooks();
}

const StackFollower python_follower = {
    "Python",  GUEST_SP,       prepare,       start,
    switch_to, classify_store, choose_checks, python_allocators_note_new_block};
