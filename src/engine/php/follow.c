#include "engine/php/follow.h"

#include "engine/channel.h"
#include "engine/hooks.h"
#include "engine/mappings.h"
#include "engine/php/functions.h"
#include "engine/php/stack.h"
#include "engine/php/tallies.h"
#include "engine/text.h"

#define NO_LINE UINT32_MAX
#define NO_TASK UINT64_MAX

PhpLayout php_layout;
PhpPosition php_position = {.task_stack_pointer = NO_TASK};

static ThreadId main_thread;
static bool is_following; /* not in another thread, nor once PHP is lost */
static bool is_lost;
static Addr shared_start, shared_size;

uint64_t php_follow_start(void)
{
    size_t size = 0;
    Addr code = hooks_php_code();
    EnginePhpLayout *offsets = code != 0 ? mappings_ask(ENGINE_PHP_LAYOUT, code, &size) : NULL;
    if (size != sizeof *offsets)
        return 0;
    php_layout = (PhpLayout){
        *offsets, code, code + (Addr)offsets->executor_globals + offsets->current_frame,
        offsets->frameless_functions != 0 ? code + (Addr)offsets->frameless_functions : 0};
    VG_(free)(offsets);
    main_thread = VG_(get_running_tid)();
    is_following = true;
    php_functions_init();
    php_tallies_init();
    php_stack_init(contexts_root(main_thread));
    php_follow_frame();
    return hash_mix(hash_mix(php_layout.frame_pointer, php_layout.frameless_functions),
                    hash_mix(code + (Addr)php_layout.offsets.interpreter,
                             (Addr)php_layout.offsets.interpreter_end)) |
           1;
}

void php_follow_note_shared(Addr start, size_t size)
{
    if (size > shared_size) {
        shared_start = start;
        shared_size = size;
    }
}

bool php_follow_may_be_frame_pointer(Addr offset)
{
    return offset == php_layout.frame_pointer || offset == php_layout.offsets.current_frame;
}

/* Handlers that the compiler has set apart as rare end in "jmp *(%r15)". */
static bool goes_to_next_opcode(Addr instruction)
{
    int64_t distance = (int64_t)(instruction - php_layout.code);
    return (distance >= php_layout.offsets.interpreter &&
            distance < php_layout.offsets.interpreter_end) ||
           (is_readable(instruction, 3) &&
            bytes_are_equal((const void *)instruction, "\x41\xff\x27", 3) &&
            VG_(am_find_nsegment)(instruction) == VG_(am_find_nsegment)(php_layout.code));
}

PhpCheck php_follow_choose_check(Addr instruction, bool is_indirect, Transfer transfer,
                                 bool may_have_set_frame)
{
    if (instruction - shared_start < shared_size)
        return may_have_set_frame ? PHP_CHECK_COMPILED_FRAME : PHP_CHECK_COMPILED;
    if (is_indirect && transfer != TRANSFER_CALL && goes_to_next_opcode(instruction))
        return PHP_CHECK_OPCODE;
    return is_indirect ? PHP_CHECK_CALL : may_have_set_frame ? PHP_CHECK_RETURN : PHP_CHECK_NONE;
}

static void run_at_top(void)
{
    const PhpLevel *top = php_stack_top;
    php_position.frame = (Addr)top->frame;
    php_position.frame_without_line = top->line == 0 ? (Addr)top->frame : ~(Addr)0;
    php_position.line = top->line;
    php_position.task_stack_pointer = top->task_stack_pointer;
    php_tallies_use(top->running);
}

static bool update_stack(void)
{
    if (is_following && !php_stack_update(*(const PhpFrame *const *)php_layout.frame_pointer)) {
        is_following = false;
        is_lost = true;
        channel_send(ENGINE_PHP_IS_LOST, NULL, 0, NULL);
    }
    return is_following;
}

void php_follow_frame(void)
{
    if (update_stack())
        run_at_top();
}

void php_follow_return(void)
{
    if (is_following && php_stack_return_to(*(const PhpFrame *const *)php_layout.frame_pointer))
        run_at_top();
    else
        php_position.frame = php_position.frame_without_line = ~(Addr)0;
}

static void call_without_frame(const PhpOpcode *opcode)
{
    const PhpFunction *const *functions =
        *(const PhpFunction *const *const *)php_layout.frameless_functions;
    uint32_t number = php_functions_find(functions[opcode->extended_value], false);
    php_stack_top->running = contexts_child(php_stack_top->running, CONTEXT_PHP_FUNCTION, number);
    php_stack_top->line = NO_LINE;
    php_tallies_count_call(php_stack_top->running);
}

/* At the opcode that ends the interpreter's loop, R14 is not the running frame. */
void php_follow_opcode(const GuestState *state)
{
    if (!update_stack())
        return;
    const PhpOpcode *opcode = (const PhpOpcode *)state->guest_R15;
    if (state->guest_R14 == (Addr)php_stack_top->frame && php_stack_top->has_lines &&
        opcode->line != 0) {
        php_stack_set_line(opcode->line);
        if (php_layout.frameless_functions &&
            (uint8_t)(opcode->code - PHP_FIRST_FRAMELESS_CALL) < PHP_FRAMELESS_CALL_COUNT)
            call_without_frame(opcode);
    }
    run_at_top();
}

void php_follow_compiled(void)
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
    php_stack_start_task(task, VG_(get_SP)(main_thread));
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

void php_follow_end_task(void)
{
    if (!is_following)
        return;
    php_stack_end_tasks(VG_(get_SP)(main_thread));
    php_follow_frame();
}

/* Opcache puts its own function in the pointer, and that may find the script already compiled. */
void php_follow_start_script(void)
{
    if (!is_following)
        return;
    hooks_add(*(const Addr *)(php_layout.code + (Addr)php_layout.offsets.compile_pointer),
              php_follow_compile);
    php_stack_set_stage(PHP_ROOT);
    php_follow_frame();
}

void php_follow_set_stage(PhpPseudoFunction stage)
{
    if (!is_following)
        return;
    php_stack_set_stage(stage);
    php_follow_frame();
}

void php_follow_switch_to(ThreadId thread)
{
    if (is_lost || (is_following && thread == main_thread))
        return;
    is_following = thread == main_thread;
    if (is_following) {
        run_at_top();
        return;
    }
    uint32_t root = contexts_child(contexts_root(thread), CONTEXT_PHP_FUNCTION, PHP_ROOT);
    php_position.task_stack_pointer = NO_TASK;
    php_tallies_use(contexts_child(root, CONTEXT_PHP_FUNCTION, PHP_OTHER_THREADS));
}
