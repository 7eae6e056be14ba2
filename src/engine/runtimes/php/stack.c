#include "engine/runtimes/php/stack.h"

#include "engine/core/pages.h"
#include "engine/core/text.h"
#include "engine/profile/tallies.h"

enum { LEVEL_LIMIT = 2000000, HINT_COUNT = 1 << 12 };

PhpLevel *php_stack_top;

static PhpLevel *levels;
static const PhpFrame **new_frames; /* the innermost first */
static size_t level_limit;
static uint32_t php_root;
static bool fiber_starts; /* its first frame has been the running one, and is not yet a level */

/* By a hash of a frame's address: the level that it had last. */
static uint32_t hints[HINT_COUNT];

static uint32_t *hint_of(const PhpFrame *frame)
{
    return &hints[(Addr)frame / sizeof(Key) % HINT_COUNT];
}

static uint32_t stage_context(PhpPseudoFunction stage)
{
    return stage == PHP_ROOT ? php_root : contexts_child(php_root, CONTEXT_SCRIPT_FUNCTION, stage);
}

void php_stack_init(uint32_t root)
{
    level_limit = pages_scale_limit(LEVEL_LIMIT);
    php_stack_top = levels = pages_allocate(level_limit * sizeof *levels);
    new_frames = pages_allocate(level_limit * sizeof(Addr));
    php_root = contexts_child(root, CONTEXT_SCRIPT_FUNCTION, PHP_ROOT);
    levels->task_stack_pointer = UINT64_MAX;
    levels->context = levels->running = stage_context(PHP_STARTUP);
    tallies_count_call(levels->context);
}

/* The root has no cost of its own: what comes before the script's code is start-up. */
void php_stack_set_stage(PhpPseudoFunction stage)
{
    if (php_stack_top->frame)
        return;
    if (stage == PHP_ROOT && levels->context != php_root) {
        php_functions_forget_addresses();
        levels->running = stage_context(PHP_STARTUP);
    }
    levels->context = stage_context(stage);
    if (stage != PHP_ROOT)
        tallies_count_call(levels->running = levels->context);
}

void php_stack_set_line(uint32_t line)
{
    PhpLevel *top = php_stack_top;
    if (line != top->line)
        top->running =
            line != 0 ? contexts_child(top->context, CONTEXT_SCRIPT_LINE, line) : top->context;
    top->line = line;
}

/* The JIT's code, and a generator that yields from another, pass no opcode that could be seen. */
INLINE uint32_t find_calling_context(void)
{
    const PhpLevel *top = php_stack_top;
    if (top == levels)
        return top->context;
    if (!top->has_lines || top->line != 0 || !top->frame->opcode)
        return top->running;
    return contexts_child(top->context, CONTEXT_SCRIPT_LINE, top->frame->opcode->line);
}

INLINE PhpLevel *push(uint32_t number, bool is_call)
{
    uint32_t context = find_calling_context();
    if (number != PHP_UNREADABLE)
        context = contexts_child(context, CONTEXT_SCRIPT_FUNCTION, number);
    if (number != PHP_UNREADABLE && is_call)
        tallies_count_call(context);
    const PhpLevel *below = php_stack_top++;
    *php_stack_top = (PhpLevel){
        below->frame, below->function, below->task_stack_pointer, context, context, 0, false,
        false};
    return php_stack_top;
}

static bool is_fiber(const PhpFunction *function)
{
    return function && function->type == PHP_BUILT_IN && !function->name;
}

static bool is_compiling(void)
{
    return php_stack_top->is_task && context_at(php_stack_top->context)->key.value == PHP_COMPILE;
}

/* One frame only leads to __call, and opcache's optimiser makes up another. Each stands for its
 * caller. */
static bool is_real(const PhpFunction *function)
{
    return !(function->flags & PHP_IS_TRAMPOLINE) && (function->name || !is_compiling());
}

INLINE bool push_frame(const PhpFrame *frame, bool is_call)
{
    const PhpFunction *function = frame->function;
    bool is_named = function && is_real(function);
    uint32_t number =
        is_named ? php_functions_find(function, php_stack_top == levels) : PHP_UNREADABLE;
    if (php_stack_top == levels && levels->context == php_root)
        levels->running = stage_context(PHP_SHUTDOWN);
    bool only_makes_generator =
        is_named && (function->flags & ~frame->this_type & PHP_IS_GENERATOR);
    PhpLevel *level = push(number, is_call && !only_makes_generator);
    level->frame = frame;
    level->function = function;
    level->has_lines = is_named && function->type != PHP_BUILT_IN;
    *hint_of(frame) = (uint32_t)(level - levels);
    return !is_named || number != PHP_UNREADABLE;
}

/* PHP links the innermost generator to the consumer through one stand-in for all the others. */
static bool push_delegators(const PhpFrame *stand_in, bool is_call)
{
    const PhpGenerator *generator = stand_in->this;
    if ((Addr)generator + offsetof(PhpGenerator, stand_in) != (Addr)stand_in)
        return true;
    for (; generator->delegate && generator->frame; generator = generator->delegate)
        if (php_stack_top + 2 >= levels + level_limit || !push_frame(generator->frame, is_call))
            return false;
    return true;
}

static bool is_at(const PhpLevel *level, const PhpFrame *frame)
{
    return level->frame == frame && (!frame || level->function == frame->function);
}

/* The highest level of this frame, or NULL. A task has the frame of the level below it. */
INLINE PhpLevel *find_level(const PhpFrame *frame)
{
    PhpLevel *level = frame ? &levels[*hint_of(frame)] : levels;
    if (level > php_stack_top || !is_at(level, frame))
        return NULL;
    while (level < php_stack_top && level[1].is_task)
        level++;
    return level;
}

/* When a fiber is resumed, its frames come back, but only the fiber is called. */
static __attribute__((noinline)) bool rebuild(const PhpFrame *frame)
{
    size_t count = 0;
    PhpLevel *known = NULL;
    for (; !(known = is_at(php_stack_top, frame) ? php_stack_top : find_level(frame));
         frame = frame->caller) {
        if (count == level_limit)
            return false;
        new_frames[count++] = frame;
    }
    /* The optimiser calls built-in functions from a frame that has no caller. */
    if (known < php_stack_top && is_compiling())
        return true;
    php_stack_top = known;
    for (bool is_call = true; count > 0;) {
        frame = new_frames[--count];
        if (php_stack_top + 2 >= levels + level_limit ||
            !(frame->function ? push_frame(frame, is_call) : push_delegators(frame, is_call)))
            return false;
        is_call &= fiber_starts || !is_fiber(frame->function);
    }
    fiber_starts = false;
    return true;
}

INLINE bool return_to(const PhpFrame *frame)
{
    if (is_at(php_stack_top, frame))
        return true;
    bool is_below = php_stack_top > levels && is_at(php_stack_top - 1, frame);
    php_stack_top -= is_below;
    fiber_starts |= !is_below && frame && php_stack_top > levels &&
                    frame->caller == php_stack_top->frame && is_fiber(frame->function);
    return is_below;
}

bool php_stack_return_to(const PhpFrame *frame)
{
    return return_to(frame);
}

/* What `rebuild` would do for nearly all calls. */
INLINE bool is_plain_call(const PhpFrame *frame)
{
    const PhpLevel *top = php_stack_top;
    return frame && top > levels && top + 2 < levels + level_limit && is_at(top, frame->caller) &&
           frame->function && !find_level(frame);
}

bool php_stack_update(const PhpFrame *frame)
{
    if (return_to(frame))
        return true;
    if (is_plain_call(frame)) {
        fiber_starts = false;
        return push_frame(frame, true);
    }
    /* The first frame shows whether the variable was found. */
    if (php_stack_top == levels &&
        (!is_readable((Addr)frame, sizeof *frame) ||
         (frame->function && !is_readable((Addr)frame->function, sizeof *frame->function))))
        return false;
    return rebuild(frame);
}

void php_stack_start_task(PhpPseudoFunction task, Addr stack_pointer)
{
    const Context *running = context_at(php_stack_top->context);
    if ((php_stack_top->is_task && running->key.value == task) ||
        php_stack_top + 2 >= levels + level_limit)
        return;
    PhpLevel *level = push(task, true);
    level->is_task = true;
    level->task_stack_pointer = stack_pointer;
}

/* A fiber that runs within a task is on another stack, and its returns end nothing. */
void php_stack_end_tasks(Addr stack_pointer)
{
    enum { FIBER_DISTANCE = 1 << 20 };
    while (php_stack_top->is_task &&
           stack_pointer - php_stack_top->task_stack_pointer - 1 < FIBER_DISTANCE)
        php_stack_top--;
}
