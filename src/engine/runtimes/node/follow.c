#include "engine/runtimes/node/follow.h"

#include "engine/core/channel.h"
#include "engine/core/pages.h"
#include "engine/core/readable_pages.h"
#include "engine/core/thread_limit.h"
#include "engine/profile/tallies.h"
#include "engine/runtimes/node/functions.h"
#include "engine/runtimes/node/objects.h"
#include "engine/runtimes/node/optimised_code.h"

enum { LEVEL_LIMIT = 1 << 17 };

/* In words from the frame pointer. Any other frame has a small integer in place of a context. */
enum { FRAME_CALLER = 0, FRAME_CONTEXT = -1, FRAME_FUNCTION = -2 };

typedef struct {
    Addr frame; /* it ends once the stack pointer is above this */
    NodeFunction function;
    uint32_t context, running;
} Level;

/* The first level has no function. Its `context` is for calls, and `running` for Node's own work.
 */
typedef struct {
    Level *levels, *top;
} Stack;

static Stack *stacks; /* by ThreadId */
static Stack *stack;  /* of the running thread; NULL if the program is not followed */
static ThreadId main_thread;
static bool has_layout;
static Addr known_frame; /* what translated code compares; 0 to make it call */

static uint32_t find_context(ThreadId thread, NodePseudoFunction function)
{
    uint32_t root = contexts_child(contexts_root(thread), CONTEXT_SCRIPT_FUNCTION, NODE_ROOT);
    return function == NODE_ROOT ? root : contexts_child(root, CONTEXT_SCRIPT_FUNCTION, function);
}

static void go_to_first_line(Level *level)
{
    level->running =
        contexts_child(level->context, CONTEXT_SCRIPT_LINE, level->function.first_line);
}

static void push(Addr frame, uint32_t parent, NodeFunction function)
{
    if (stack->top + 1 == stack->levels + LEVEL_LIMIT)
        return;
    *++stack->top = (Level){frame, function,
                            contexts_child(parent, CONTEXT_SCRIPT_FUNCTION, function.number), 0};
    go_to_first_line(stack->top);
    tallies_count_call(stack->top->context);
}

static uint32_t find_caller(void)
{
    return stack->top == stack->levels ? stack->top->context : stack->top->running;
}

static Addr end_calls(void)
{
    Addr stack_pointer = *guest_register(running_guest, GUEST_SP);
    while (stack->top->frame < stack_pointer)
        stack->top--;
    return stack_pointer;
}

/* Code that is deoptimised gets a frame for each inlined call at once. */
static void start_call(Addr frame, size_t most_frames)
{
    enum { FIRST_FUNCTION_TYPE = 2048 };
    const Addr *words = (const Addr *)frame;
    if (frame >= stack->top->frame || most_frames == 0 ||
        !readable_pages_hold((Addr)&words[FRAME_FUNCTION], 3 * sizeof(Addr)) ||
        words[FRAME_CONTEXT] % 2 == 0 || v8_type(words[FRAME_FUNCTION]) < FIRST_FUNCTION_TYPE)
        return;
    NodeFunction function = node_functions_find(v8_field(words[FRAME_FUNCTION], v8_layout.shared));
    if (function.number == 0)
        return;
    if (words[FRAME_CALLER] > frame)
        start_call(words[FRAME_CALLER], most_frames - 1);
    push(frame, find_caller(), function);
}

static void read_frame(void)
{
    enum { MOST_NEW_FRAMES = 64 };
    Addr stack_pointer = end_calls();
    Addr frame = *guest_register(running_guest, GUEST_FRAME);
    known_frame = frame >= stack_pointer + -FRAME_FUNCTION * sizeof(Addr) ? frame : 0;
    if (known_frame)
        start_call(frame, MOST_NEW_FRAMES);
}

/* A return may lead to C++, whose frames can hold anything. */
static void read_return(void)
{
    end_calls();
    known_frame = stack->top->frame;
}

static void run_at_top(void)
{
    tallies_use(stack->top->running);
}

/*
 * The first block after a return goes to the last line of the function that has ended. So the
 * profile tells how far that reaches, and whether it was edited.
 */
static void run_after(const Level *old_top)
{
    if (old_top <= stack->top || old_top->function.last_line == 0) {
        run_at_top();
        return;
    }
    tallies_use(contexts_child(old_top->context, CONTEXT_SCRIPT_LINE, old_top->function.last_line));
    known_frame = 0;
}

static void update_frame(void)
{
    const Level *old_top = stack->top;
    read_frame();
    run_after(old_top);
}

static void update_return(void)
{
    const Level *old_top = stack->top;
    read_return();
    run_after(old_top);
}

static void run_at(Addr address)
{
    Level *top = stack->top;
    uint32_t context =
        top->frame == *guest_register(running_guest, GUEST_FRAME)
            ? optimised_code_find_context(address, top->function.number, top->context)
            : 0;
    top->running = context != 0 ? context : top->running;
    run_at_top();
}

static void update_line(Addr address)
{
    if (known_frame != *guest_register(running_guest, GUEST_FRAME))
        read_frame();
    run_at(address);
}

static void update_returned_line(Addr address)
{
    read_return();
    run_at(address);
}

void node_follow_end_own_work(GuestState *guest UNUSED)
{
    if (stack)
        update_return();
}

/* Only the outermost has a frame. */
static bool start_own_work(GuestState *guest, uint32_t parent, NodePseudoFunction function)
{
    uint32_t running = stack->top->function.number;
    if (running == function || (running == NODE_OPTIMISE && function == NODE_COMPILE))
        return false;
    push(*guest_register(guest, GUEST_SP), parent, (NodeFunction){function, 0, 0});
    run_at_top();
    return true;
}

static void start_compiling(GuestState *guest)
{
    if (start_own_work(guest, find_caller(), NODE_COMPILE))
        hooks_call_on_return(node_follow_end_own_work);
}

/* These two work for the whole program, and any change would move them to other lines. */
bool node_follow_start_optimising(GuestState *guest)
{
    return stack &&
           start_own_work(guest, find_context(VG_(get_running_tid)(), NODE_ROOT), NODE_OPTIMISE);
}

static void start_collecting(GuestState *guest)
{
    if (start_own_work(guest, find_context(VG_(get_running_tid)(), NODE_ROOT), NODE_COLLECT))
        hooks_call_on_return(node_follow_end_own_work);
}

/* Code and functions stay where they are until a full collection. */
static void forget_objects(GuestState *guest UNUSED)
{
    node_functions_forget();
    optimised_code_forget();
}

static void deoptimise(GuestState *guest UNUSED)
{
    if (stack->top > stack->levels)
        go_to_first_line(stack->top);
    run_at_top();
}

static void set_stage(NodePseudoFunction of_calls, NodePseudoFunction of_own_work)
{
    if (stack != &stacks[main_thread])
        return;
    stack->levels->context = find_context(main_thread, of_calls);
    stack->levels->running = find_context(main_thread, of_own_work);
    tallies_count_call(stack->levels->running);
    run_at_top();
}

static void start_node(GuestState *guest UNUSED)
{
    if (!(has_layout = node_layout_find()))
        channel_send(ENGINE_STACK_IS_LOST, NULL, 0, node_follower.language);
}

void node_follow_start_script(void)
{
    if (stack)
        set_stage(NODE_ROOT, NODE_EVENT_LOOP);
}

static void shut_down(GuestState *guest UNUSED)
{
    set_stage(NODE_SHUTDOWN, NODE_SHUTDOWN);
}

static const NamedHook hooks[] = {
    HOOK(NODE_FUNCTION, start_node),
    HOOK("_ZN4node15FreeEnvironment*", shut_down),
    HOOK("_ZN2v88internal4Heap14CollectGarbageE*", start_collecting),
    HOOK("_ZN2v88internal18IncrementalMarking4StepE*", start_collecting),
    HOOK("_ZN2v88internal16ScavengerJobTask3RunE*", start_collecting),
    HOOK("_ZN2v88internal20MarkCompactCollector14CollectGarbageEv", forget_objects),
    HOOK("_ZN2v88internal4Heap8TearDownEv", forget_objects),
    HOOK("_ZN2v88internal11Deoptimizer19ComputeOutputFrames*", deoptimise),
    HOOK("_ZN2v88internal8Compiler7CompileEPNS0_7IsolateENS0_6HandleINS0_18Shared*",
         start_compiling),
    HOOK("_ZN2v88internal8Compiler30GetSharedFunctionInfoForScriptE*", start_compiling),
    HOOK("_ZN2v88internal8Compiler18GetWrappedFunction*", start_compiling),
    HOOK("_ZN2v88internal8Compiler19GetFunctionFromEval*", start_compiling),
    {0}};

/* A Node that is the program itself is loaded before it is known to be followed. */
static Addr hooked_functions[COUNT_OF(hooks)];

static void add_hooks(void)
{
    for (size_t i = 0; stack && hooks[i].name; i++)
        if (hooked_functions[i])
            hooks_add(hooked_functions[i], hooks[i].hook);
}

static bool note_node(const LoadedCode *code)
{
    for (size_t i = 0; hooks[i].name; i++) {
        Symbol function = symbols_find(code->symbols, hooks[i].name);
        Addr address = loaded_code_address(code, function, function);
        hooked_functions[i] = address ? address : hooked_functions[i];
    }
    add_hooks();
    return false;
}

void node_follow_init(void)
{
    static const HookSet set = {NODE_FUNCTION, hooks, note_node};
    node_layout_init();
    loaded_code_watch(&set);
}

void node_follow_after_system_call(const SystemCall *call)
{
    if (stack)
        readable_pages_after_system_call(call);
}

static void switch_to(ThreadId thread)
{
    if (stack == &stacks[thread])
        return;
    stack = &stacks[thread];
    if (!stack->levels) {
        stack->top = stack->levels = pages_allocate(LEVEL_LIMIT * sizeof(Level));
        *stack->top = (Level){~(Addr)0, .context = find_context(thread, NODE_ROOT),
                              find_context(thread, NODE_OTHER_THREADS)};
    }
    known_frame = 0;
    run_at_top();
}

#define FRAME_DIFFERS                                                                              \
    {                                                                                              \
        NULL, GUEST_FRAME, .kind = TEST_DIFFERS, .limit = &known_frame                             \
    }

static StackChecks choose_checks(const ExitFacts *exit)
{
    static const StackCheck at_exit = {update_frame, 1, {FRAME_DIFFERS}};
    static const StackCheck at_return = {update_return, 1, {FRAME_DIFFERS}};
    if (!has_layout || !node_layout_is_generated(exit->instruction))
        return (StackChecks){0};
    bool returns = exit->transfer == TRANSFER_RETURN;
    if (!optimised_code_holds(exit->instruction))
        return (StackChecks){.checks = {returns ? &at_return : &at_exit}};
    return (StackChecks){.update_at = returns ? update_returned_line : update_line,
                         exit->transfer == TRANSFER_CALL ? exit->instruction : 0};
}

static unsigned classify_store(Addr offset UNUSED, bool is_atomic UNUSED)
{
    return 0;
}

static uint64_t prepare(void)
{
    return node_layout_may_fit();
}

static void start(void)
{
    node_functions_init();
    optimised_code_init();
    stacks = pages_allocate(thread_limit * sizeof *stacks);
    switch_to(main_thread = VG_(get_running_tid)());
    set_stage(NODE_STARTUP, NODE_STARTUP);
    add_hooks();
}

const StackFollower node_follower = {"Node",    GUEST_SP,       prepare,       start,
                                     switch_to, classify_store, choose_checks, NULL};
