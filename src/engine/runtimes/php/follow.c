#include "engine/runtimes/php/follow.h"

#include "engine/core/channel.h"
#include "engine/core/hooks.h"
#include "engine/profile/tallies.h"
#include "engine/runtimes/php/functions.h"
#include "engine/runtimes/php/stack.h"

#define NO_LINE UINT32_MAX
#define NO_TASK UINT64_MAX

/* What translated code compares with. */
static struct {
    Addr frame;
    Addr frame_without_line; /* the same, if the running context has no line */
    Addr line;
    Addr task_stack_pointer; /* a return above this ends the compilation or collection */
} position = {.task_stack_pointer = NO_TASK};

static ThreadId main_thread;
static bool is_following; /* not in another thread, nor once PHP is lost */
static bool is_lost;
static Addr shared_start, shared_size;

void php_follow_note_shared(Addr start, size_t size)
{
    if (size > shared_size) {
        shared_start = start;
        shared_size = size;
    }
}

static void run_at_top(void)
{
    const PhpLevel *top = php_stack_top;
    position.frame = (Addr)top->frame;
    position.frame_without_line = top->line == 0 ? (Addr)top->frame : ~(Addr)0;
    position.line = top->line;
    position.task_stack_pointer = top->task_stack_pointer;
    tallies_use(top->running);
}

static void give_up(void)
{
    is_following = false;
    is_lost = true;
    channel_send(ENGINE_STACK_IS_LOST, NULL, 0, php_follower.language);
}

static bool update_stack(void)
{
    if (is_following && !php_stack_update(*(const PhpFrame *const *)php_layout.frame_pointer))
        give_up();
    return is_following;
}

static void update_frame(void)
{
    if (update_stack())
        run_at_top();
}

static void update_return(void)
{
    if (is_following && php_stack_return_to(*(const PhpFrame *const *)php_layout.frame_pointer))
        run_at_top();
    else
        position.frame = position.frame_without_line = ~(Addr)0;
}

static void call_without_frame(const PhpOpcode *opcode)
{
    const PhpFunction *const *functions =
        *(const PhpFunction *const *const *)php_layout.frameless_functions;
    uint32_t number = php_functions_find(functions[opcode->extended_value], false);
    php_stack_top->running =
        contexts_child(php_stack_top->running, CONTEXT_SCRIPT_FUNCTION, number);
    php_stack_top->line = NO_LINE;
    tallies_count_call(php_stack_top->running);
}

/* At the opcode that ends the interpreter's loop, the register does not have the running frame. */
static void update_opcode(void)
{
    if (!update_stack())
        return;
    const PhpOpcode *opcode =
        (const PhpOpcode *)*guest_register(running_guest, PHP_OPCODE_REGISTER);
    if (*guest_register(running_guest, PHP_FRAME_REGISTER) == (Addr)php_stack_top->frame &&
        php_stack_top->has_lines && opcode->line != 0) {
        php_stack_set_line(opcode->line);
        if (php_layout.frameless_functions &&
            (uint8_t)(opcode->code - PHP_FIRST_FRAMELESS_CALL) < PHP_FRAMELESS_CALL_COUNT)
            call_without_frame(opcode);
    }
    run_at_top();
}

static void update_compiled(void)
{
    if (!update_stack())
        return;
    if (php_stack_top->has_lines)
        php_stack_set_line(0);
    run_at_top();
}

static void start_task(PhpPseudoFunction task)
{
    if (!update_stack())
        return;
    /* Just below where its own return will leave the stack pointer. */
    php_stack_start_task(task, VG_(get_SP)(main_thread) + GUEST_CALL_PUSHES - 1);
    run_at_top();
}

void php_follow_compile(GuestState *guest UNUSED)
{
    start_task(PHP_COMPILE);
}

void php_follow_collect(GuestState *guest UNUSED)
{
    start_task(PHP_COLLECT);
}

static void end_task(void)
{
    if (!is_following)
        return;
    php_stack_end_tasks(VG_(get_SP)(main_thread));
    update_frame();
}

/* Opcache puts its own function in the pointer, and that may find the script already compiled. */
void php_follow_start_script(void)
{
    if (is_following && !php_layout_has_frame_pointer())
        give_up();
    if (!is_following)
        return;
    hooks_add(*(const Addr *)php_layout.compile_pointer, php_follow_compile);
    php_stack_set_stage(PHP_ROOT);
    update_frame();
}

void php_follow_set_stage(PhpPseudoFunction stage)
{
    if (!is_following)
        return;
    php_stack_set_stage(stage);
    update_frame();
}

static void switch_to(ThreadId thread)
{
    if (is_lost || (is_following && thread == main_thread))
        return;
    is_following = thread == main_thread;
    if (is_following) {
        run_at_top();
        return;
    }
    uint32_t root = contexts_child(contexts_root(thread), CONTEXT_SCRIPT_FUNCTION, PHP_ROOT);
    position.task_stack_pointer = NO_TASK;
    tallies_use(contexts_child(root, CONTEXT_SCRIPT_FUNCTION, PHP_OTHER_THREADS));
}

#define FRAME_DIFFERS(from)                                                                        \
    {                                                                                              \
        &php_layout.frame_pointer, .size = sizeof(Addr), .kind = TEST_DIFFERS, .limit = &(from)    \
    }

/* The frame may have been set, but a new one need not be whole yet. */
static const StackCheck after_store = {.update = update_return};

static const StackCheck at_call = {update_frame, 1, {FRAME_DIFFERS(position.frame)}};

/* Its last test is left out before PHP 8.4. */
static StackCheck at_opcode = {
    update_opcode,
    3,
    {FRAME_DIFFERS(position.frame),
     {NULL, PHP_OPCODE_REGISTER, offsetof(PhpOpcode, line), sizeof(uint32_t), TEST_DIFFERS,
      .limit = &position.line},
     {NULL, PHP_OPCODE_REGISTER, offsetof(PhpOpcode, code), sizeof(uint8_t), TEST_IS_AMONG,
      .first = PHP_FIRST_FRAMELESS_CALL, .count = PHP_FRAMELESS_CALL_COUNT}}};

/* This and the next are for code that the JIT has made. */
static const StackCheck in_compiled = {
    update_compiled, 1, {FRAME_DIFFERS(position.frame_without_line)}};
static const StackCheck after_compiled_store = {.update = update_compiled};

static const StackCheck at_return = {
    end_task, 1, {{NULL, GUEST_SP, .kind = TEST_IS_ABOVE, .limit = &position.task_stack_pointer}}};

/* The compiler has set the rare opcodes apart from the loop. */
static bool goes_to_next_opcode(const ExitFacts *exit)
{
    return exit->is_indirect && exit->transfer != TRANSFER_CALL &&
           (exit->instruction - php_layout.interpreter < php_layout.interpreter_size ||
            (exit->dispatches && exit->instruction - php_layout.code < php_layout.code_size));
}

static const StackCheck *choose_frame_check(const ExitFacts *exit)
{
    if (exit->instruction - shared_start < shared_size)
        return exit->stores ? &after_compiled_store : &in_compiled;
    if (goes_to_next_opcode(exit))
        return &at_opcode;
    return exit->is_indirect ? &at_call : exit->stores ? &after_store : NULL;
}

static StackChecks choose_checks(const ExitFacts *exit)
{
    return (StackChecks){.checks = {choose_frame_check(exit),
                                    exit->transfer == TRANSFER_RETURN ? &at_return : NULL}};
}

static unsigned may_set_frame(Addr offset, bool is_atomic UNUSED)
{
    return offset == php_layout.frame_pointer || offset == php_layout.offsets.current_frame;
}

static uint64_t prepare(void)
{
    return php_layout_find() ? hash_bytes(0, &php_layout, sizeof php_layout) | 1 : 0;
}

static void start(void)
{
    at_opcode.test_count -= php_layout.frameless_functions == 0;
    main_thread = VG_(get_running_tid)();
    is_following = true;
    php_functions_init();
    php_stack_init(contexts_root(main_thread));
    update_frame();
}

const StackFollower php_follower = {"PHP",     PHP_OPCODE_REGISTER, prepare,       start,
                                    switch_to, may_set_frame,       choose_checks, NULL};
